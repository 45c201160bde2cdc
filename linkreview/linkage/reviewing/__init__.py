"""A linkage at the review desk: its queue, its batches and its audits."""
