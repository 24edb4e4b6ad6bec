dist_doc_DATA = \
	README.md \
	doc/changelog.md \
	doc/development.md \
	doc/formats.md \
	doc/join.md \
	doc/performance.md \
	doc/queries.md \
	doc/schema.md
EXTRA_DIST += doc/example doc/quickstart.sh doc/setup.sh
