"""The tables that can be exported. `catalogue` lists those that the command and the window offer."""
