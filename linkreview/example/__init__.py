"""Invented censuses and coverage surveys whose true links are known."""

from linkreview.example.generator import Example, generate
from linkreview.example.recipe import DEMO, AreaSample, Recipe

__all__ = ["DEMO", "AreaSample", "Example", "Recipe", "generate"]
