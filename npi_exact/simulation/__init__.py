"""Many small studies at once, as simulation and resampling need them."""
