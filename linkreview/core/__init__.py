"""What every stage shares: errors, progress, link constraints, kernels and resources."""
