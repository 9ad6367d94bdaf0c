"""What the shop knows: its documents, and search over them."""

import os

# OCR loads ONNX Runtime, which would report usage to its maker.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
