"""Clerical review: decisions, queues, search, batches and audit samples."""
