dist_doc_DATA = \
	README.md \
	doc/analysis.md \
	doc/capture.md \
	doc/changelog.md \
	doc/ci.md \
	doc/development.md \
	doc/diff.md \
	doc/firefly.md \
	doc/formats.md \
	doc/header.md \
	doc/instrument.md \
	doc/join.md \
	doc/performance.md \
	doc/pipelines.md \
	doc/queries.md \
	doc/rules.md \
	doc/schema.md \
	doc/spirv.md \
	doc/stepping.md \
	doc/view.md \
	doc/vulkan.md \
	doc/why.md \
	doc/windows.md

exampledir = $(docdir)/example
dist_example_DATA = \
	doc/example/example.c \
	doc/example/occlusion.hlsl \
	doc/example/paths.hlsl \
	doc/example/renderer.h \
	doc/example/shadows.hlsl \
	doc/example/trace.hlsli

EXTRA_DIST += doc/pictures doc/quickstart.sh doc/setup.sh doc/vulkan-setup.sh doc/windows-setup.sh doc/windows-zip.sh
