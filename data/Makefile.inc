dist_pkgdata_DATA = data/dump.bin data/names.csv
EXTRA_DIST += data/README.md data/captures data/dxil data/harness data/shaders
