"""A linkage's state, the stages that make its results, its journal of decisions, and the file that holds them."""
