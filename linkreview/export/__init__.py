"""Tables, releases and the report, written whole or not at all."""
