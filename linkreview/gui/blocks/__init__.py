"""The Blocks page: the weight heatmap, the threshold w0 and what follows from it."""
