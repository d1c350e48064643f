"""The Pyro programs, and what a new one is written with."""

from topicmood.models.catalogue import PROGRAMS, Model, Program, get_model
from topicmood.models.distributions import Bag, Row, Table, Vector
from topicmood.models.roles import NEGATIVE, NEUTRAL, POSITIVE, SENTIMENTS
from topicmood.models.simulation import Simulation, render, simulate
from topicmood.models.views import Opinions, Pairs, Sentences, Words

__all__ = [
    "NEGATIVE",
    "NEUTRAL",
    "POSITIVE",
    "PROGRAMS",
    "SENTIMENTS",
    "Bag",
    "Model",
    "Opinions",
    "Pairs",
    "Program",
    "Row",
    "Sentences",
    "Simulation",
    "Table",
    "Vector",
    "Words",
    "get_model",
    "render",
    "simulate",
]
