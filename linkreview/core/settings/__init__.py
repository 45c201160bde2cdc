"""What the analyst chose: validated, and saved as TOML. Each module holds the sections of one stage."""

from linkreview.core.settings.toml import checked, from_toml, read_settings, to_toml
from linkreview.core.settings.whole import Settings

__all__ = ["Settings", "checked", "from_toml", "read_settings", "to_toml"]
