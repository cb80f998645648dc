"""OpenVDB files, versions 222 to 225."""
