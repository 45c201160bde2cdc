; Inno Setup 6.3 or later. Installs for the current user, with no administrator rights.
; build.py defines Version, Frozen (the app's folder) and Icon.

#define Window "{app}\linkreview-window.exe"

[Setup]
AppId=linkreview
AppName=linkreview
AppVersion={#Version}
VersionInfoVersion={#Version}
PrivilegesRequired=lowest
DefaultDirName={autopf}\linkreview
DisableProgramGroupPage=yes
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
MinVersion=10.0.17763
ChangesAssociations=yes
OutputBaseFilename=linkreview-{#Version}-windows-setup
SetupIconFile={#Icon}
UninstallDisplayIcon={#Window}
WizardStyle=modern
SolidCompression=yes

[Tasks]
Name: "desktopicon"; Description: "{cm:CreateDesktopIcon}"; Flags: unchecked

[InstallDelete]
; An upgrade must not leave the libraries of an earlier version behind.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Frozen}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\linkreview"; Filename: "{#Window}"
Name: "{autodesktop}\linkreview"; Filename: "{#Window}"; Tasks: desktopicon

[Registry]
Root: HKA; Subkey: "Software\Classes\.linkreview"; ValueType: string; ValueData: "linkreview.project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\linkreview.project"; ValueType: string; ValueData: "linkreview project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\linkreview.project\DefaultIcon"; ValueType: string; ValueData: "{#Window},0"
Root: HKA; Subkey: "Software\Classes\linkreview.project\shell\open\command"; ValueType: string; ValueData: """{#Window}"" ""%1"""
Root: HKA; Subkey: "Software\Classes\.linkbatch"; ValueType: string; ValueData: "linkreview.batch"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\linkreview.batch"; ValueType: string; ValueData: "linkreview batch"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\linkreview.batch\DefaultIcon"; ValueType: string; ValueData: "{#Window},0"
Root: HKA; Subkey: "Software\Classes\linkreview.batch\shell\open\command"; ValueType: string; ValueData: """{#Window}"" ""%1"""

[Run]
Filename: "{#Window}"; Description: "{cm:LaunchProgram,linkreview}"; Flags: nowait postinstall skipifsilent

[UninstallDelete]
Type: filesandordirs; Name: "{localappdata}\linkreview\cache"
