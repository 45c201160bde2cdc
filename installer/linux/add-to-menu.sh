#!/bin/sh
# Puts this copy of linkreview in your applications menu, and has it open projects and batches. Needs no root.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$data/applications" "$data/mime/packages" "$data/icons/hicolor/scalable/apps"
{
    grep -v '^Exec=' "$here/linkreview.desktop"
    printf 'Exec="%s/linkreview" %%f\n' "$here"
} >"$data/applications/linkreview.desktop"
cat "$here/linkreview.xml" >"$data/mime/packages/linkreview.xml"
cat "$here/linkreview.svg" >"$data/icons/hicolor/scalable/apps/linkreview.svg"
if command -v update-mime-database >/dev/null; then update-mime-database "$data/mime"; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database "$data/applications"; fi
echo "linkreview is in your applications menu. If you move this folder, run this again."
