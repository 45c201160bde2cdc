"""A person's name in parts: title, given name, middle names, family name and suffix."""
