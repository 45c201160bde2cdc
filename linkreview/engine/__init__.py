"""The linkage itself, as plain functions from arrays to arrays: records, comparisons, the model and the posterior."""
