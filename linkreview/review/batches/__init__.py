"""Review work handed out to a team in files, and merged back."""
