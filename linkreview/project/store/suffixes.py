"""How the names of projects and batches end. The installers register the same endings with the system."""

PROJECT_SUFFIX = ".linkreview"
BATCH_SUFFIX = ".linkbatch"
