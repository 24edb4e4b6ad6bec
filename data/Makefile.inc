dist_pkgdata_DATA = data/dump.bin
EXTRA_DIST += data/README.md data/captures data/dxil data/harness data/shaders
