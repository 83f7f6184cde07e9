"""The text network of Al Ka'bi (2023): convolutions, a BiLSTM, multi-scale attention fusion and an MLP.

Only `encoder` and `training` import torch. `head`, `openings` and `types` need numpy alone, and serving
uses nothing else.
"""
