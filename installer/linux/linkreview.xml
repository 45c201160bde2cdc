<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-linkreview-project">
    <comment>linkreview project</comment>
    <icon name="linkreview"/>
    <glob pattern="*.linkreview"/>
  </mime-type>
  <mime-type type="application/x-linkreview-batch">
    <comment>linkreview batch</comment>
    <icon name="linkreview"/>
    <glob pattern="*.linkbatch"/>
  </mime-type>
</mime-info>
