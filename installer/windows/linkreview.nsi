; The Windows installer, for NSIS 3. It installs for the current user, with no administrator rights.
; build.py defines VERSION, FROZEN (the app's folder), ICON and OUTPUT.

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define WINDOW "$INSTDIR\linkreview-window.exe"
!define CLASSES "Software\Classes"
!define INSTALLED "Software\Microsoft\Windows\CurrentVersion\Uninstall\linkreview"

Name "linkreview ${VERSION}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\linkreview"
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma
BrandingText " "

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEPAGE_TEXT "linkreview will be installed for you alone, which needs no administrator.$\n$\nAn earlier version will be replaced. Your projects stay as they are."
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "linkreview will be removed. Your projects and batches stay where they are."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A running program cannot be opened for writing.
!macro WaitUntilClosed PROGRAM
  ${DoWhile} ${FileExists} "$INSTDIR\${PROGRAM}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${IfCmd} MessageBox MB_RETRYCANCEL "linkreview is running. Close it, and press Retry." /SD IDCANCEL IDCANCEL ${||} Abort ${|}
  ${Loop}
!macroend

; By name, so that anything which the user has saved in the program's folder stays.
!macro RemoveProgram
  !insertmacro WaitUntilClosed linkreview-window.exe
  !insertmacro WaitUntilClosed linkreview.exe
  RMDir /r "$INSTDIR\_internal"
  RMDir /r "$LOCALAPPDATA\linkreview\cache"
  Delete "$INSTDIR\linkreview.exe"
  Delete "${WINDOW}"
  Delete "$INSTDIR\THIRD-PARTY-LICENCES.txt"
!macroend

!macro Associate EXTENSION KIND
  WriteRegStr HKCU "${CLASSES}\${EXTENSION}" "" "linkreview.${KIND}"
  WriteRegStr HKCU "${CLASSES}\linkreview.${KIND}" "" "linkreview ${KIND}"
  WriteRegStr HKCU "${CLASSES}\linkreview.${KIND}\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr HKCU "${CLASSES}\linkreview.${KIND}\shell\open\command" "" '"${WINDOW}" "%1"'
!macroend

!macro Dissociate EXTENSION KIND
  DeleteRegKey HKCU "${CLASSES}\${EXTENSION}"
  DeleteRegKey HKCU "${CLASSES}\linkreview.${KIND}"
!macroend

!macro AnnounceFileTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
  ${OrIfNot} ${RunningX64}
    MessageBox MB_ICONSTOP "linkreview needs 64-bit Windows 10 or later." /SD IDOK
    Abort
  ${EndIf}
FunctionEnd

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${FROZEN}"
  WriteUninstaller "$INSTDIR\uninstall.exe"

  ; The shortcut starts here, so that nothing is saved in the program's folder by accident.
  SetOutPath "$PROFILE"
  CreateShortcut "$SMPROGRAMS\linkreview.lnk" "${WINDOW}"
  !insertmacro Associate .linkreview project
  !insertmacro Associate .linkbatch batch
  !insertmacro AnnounceFileTypes

  WriteRegStr HKCU "${INSTALLED}" DisplayName linkreview
  WriteRegStr HKCU "${INSTALLED}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${INSTALLED}" DisplayIcon "${WINDOW}"
  WriteRegStr HKCU "${INSTALLED}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${INSTALLED}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${INSTALLED}" NoModify 1
  WriteRegDWORD HKCU "${INSTALLED}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro RemoveProgram
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  RMDir "$LOCALAPPDATA\linkreview"
  Delete "$SMPROGRAMS\linkreview.lnk"
  !insertmacro Dissociate .linkreview project
  !insertmacro Dissociate .linkbatch batch
  !insertmacro AnnounceFileTypes
  DeleteRegKey HKCU "${INSTALLED}"
SectionEnd
