"""League prediction: the paper's method and ours. Only training imports scikit-learn or SciPy."""
