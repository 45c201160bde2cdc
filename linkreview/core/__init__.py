"""What every stage shares: settings, errors, progress, link constraints, arrays, kernels and resources."""
