// The figures of the mark under the mouse. A finger has no hover, and its tap gives them above the reviews.

const tip = byId("tip");
const hideTip = () => (tip.hidden = true);

document.addEventListener("pointermove", ({ target, pointerType, clientX, clientY }) => {
  const mark = pointerType === "mouse" && target.closest?.("#charts a[aria-label]");
  if (!mark) return hideTip();
  Object.assign(tip, { hidden: false, textContent: mark.getAttribute("aria-label") });
  const left = Math.max(Math.min(clientX + 12, innerWidth - tip.offsetWidth - 20), 0);
  const top = clientY + tip.offsetHeight + 20 > innerHeight ? clientY - tip.offsetHeight - 12 : clientY + 18;
  styled(tip, { left: `${left}px`, top: `${top}px` });
});
addEventListener("wheel", hideTip, { passive: true });
addEventListener("click", hideTip);
