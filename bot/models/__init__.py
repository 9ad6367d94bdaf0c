"""Download, prepare and run the networks. Only `preparation` and `training` import torch."""
