"use strict";

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const charts = JSON.parse(byId("charts").textContent);

// Plotly writes into what it is given, and a chart may be drawn again.
function plot(holder, chart) {
  const { data, layout } = structuredClone(chart);
  holder.style.height = `${layout.height}px`;
  return Plotly.newPlot(holder, data, layout, { displayModeBar: false, responsive: true });
}

const whenDrawn = (plots) => Promise.all(plots).then(() => document.body.classList.add("drawn"));
