"""Conv2D: NHWC images and OHWI filters."""
