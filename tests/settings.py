"""The product's settings, on a data folder that is thrown away."""

SECRET_KEY = "test"
