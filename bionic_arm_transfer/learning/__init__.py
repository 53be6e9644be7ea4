"""PSO, SMA, forests, BLS and the model file. Knows nothing of arms."""
