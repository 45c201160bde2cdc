"""The one-file project: documents, arrays and an append-only log."""
