#!/usr/bin/env bash
# Install Mitsuba 3 and Blender's Python module outside the repository, with micromamba.
#
# On Debian they also need these packages. With LLVM 15, Mitsuba crashes on processors that have AVX-512.
#   apt-get install libllvm19 libgl1 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxxf86vm1
set -euo pipefail
prefix=${TYNDALL_PEERS:-$HOME/.cache/tyndall-peers}

# Blender's wheels are for one version of Python.
[ -x "$prefix/bin/python" ] || micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge python=3.13 pip
"$prefix/bin/python" -m pip install --quiet bpy==5.3.1 mitsuba==3.9.1 trimesh OpenEXR
"$prefix/bin/python" -c 'import bpy, mitsuba; mitsuba.set_variant("llvm_ad_rgb")'
echo "The peers are ready in $prefix."
