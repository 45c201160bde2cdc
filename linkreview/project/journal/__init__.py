"""The append-only journal of decisions, and what stands when it is replayed."""
