src_libcli_la_SOURCES += \
	decode/base/desktop.h \
	src/viewer/assets.c src/viewer/assets.h \
	src/viewer/http.c src/viewer/http.h \
	src/viewer/overview.c \
	src/viewer/picture_data.c src/viewer/picture_data.h \
	src/viewer/request.c src/viewer/request.h \
	src/viewer/routes.c \
	src/viewer/sample.c \
	src/viewer/scene.c \
	src/viewer/server.c src/viewer/server.h \
	src/viewer/source.c \
	src/viewer/sql.c \
	src/viewer/thread.c
if WINDOWS
src_libcli_la_SOURCES += decode/base/os/windows/desktop.c
src_libcli_la_LIBADD += $(MICROHTTPD_LIBS)
else
src_libcli_la_SOURCES += decode/base/os/posix/desktop.c
endif
src_libcli_la_LIBADD += $(ZLIB_LIBS)

# The page is bundled in the source folder, and a tarball has the bundle, as it has configure.
web = $(srcdir)/src/viewer/web
web_sources = $(wildcard $(addprefix $(web)/,*.json *.ts *.css $(addsuffix /*,picture scene screens shared thread)))
web_bundle = $(web)/dist/view.js $(web)/dist/view.css $(web)/dist/report.js $(web)/dist/report.css
web_licence = $(web)/dist/three.js.txt

if NPM
$(web_licence): $(web_sources)
	$(AM_V_GEN)$(web)/npm-run build
endif

web_assets = $(web)/index.html $(web)/icon.svg
nodist_src_libcli_la_SOURCES += src/viewer/embedded.c
src/viewer/embedded.c: $(web_licence) $(web_assets)
	$(AM_V_GEN)$(MKDIR_P) src/viewer && { \
	    echo '#include "src/viewer/assets.h"'; \
	    echo 'const struct asset assets[] = {'; \
	    for file in $(web_assets) $(web_bundle); do \
	        echo "{\"$${file##*/}\", (const char *)(const unsigned char[]){"; \
	        od -An -v -tu1 "$$file" | $(SED) 's/[0-9][0-9]*/&,/g'; \
	        echo '0}},'; \
	    done; \
	    echo '{0, 0}};'; \
	} > $@.tmp && mv $@.tmp $@
CLEANFILES += src/viewer/embedded.c

licencesdir = $(docdir)/licences
dist_licences_DATA = $(web_licence)
$(web_bundle): $(web_licence)

EXTRA_DIST += $(web_sources) $(web_assets) $(web_bundle) \
	$(addprefix $(web)/,.npmrc .prettierignore eslint.config.js npm-run test)

cli_tests += tests/cli/view.sh
