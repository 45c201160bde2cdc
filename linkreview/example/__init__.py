"""Invented censuses and coverage surveys whose true links are known."""

from linkreview.example.generator import Example, generate
from linkreview.example.recipe import DEMO, DEMO_DESIGN, AreaSample, Recipe

__all__ = ["DEMO", "DEMO_DESIGN", "AreaSample", "Example", "Recipe", "generate"]
