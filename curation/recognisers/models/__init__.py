"""An adapter for each family of models. These modules import torch."""
