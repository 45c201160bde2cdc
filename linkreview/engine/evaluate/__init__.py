"""Everything that is measured against a file of true links."""
