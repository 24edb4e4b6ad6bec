noinst_LTLIBRARIES += src/libcli.la
src_libcli_la_SOURCES = \
	src/answers.c src/answers.h \
	src/arguments.c src/arguments.h \
	src/command.c src/command.h \
	src/findings.c src/findings.h \
	src/launch.c src/launch.h \
	src/names.c src/names.h \
	src/shader_file.h \
	src/steps.c src/steps.h \
	src/summary.c src/summary.h \
	src/trace.c src/trace.h \
	src/view_notes.c src/view_notes.h \
	src/wildcards.c src/wildcards.h \
	src/commands/capture.c \
	src/commands/check.c \
	src/commands/decode.c \
	src/commands/diff.c \
	src/commands/export.c \
	src/commands/help.c \
	src/commands/image.c \
	src/commands/inspect.c \
	src/commands/instrument.c \
	src/commands/instrument_options.c src/commands/instrument_options.h \
	src/commands/query.c \
	src/commands/rays.c \
	src/commands/report.c \
	src/commands/steps.c \
	src/commands/summary.c \
	src/commands/view.c \
	src/commands/views.c \
	src/commands/why.c \
	src/output/console.c src/output/console.h \
	src/output/csv.c \
	src/output/glb.c src/output/glb.h \
	src/output/html.c src/output/html.h \
	src/output/json.c \
	src/output/ply.c src/output/ply.h \
	src/output/ray_line.c src/output/ray_line.h \
	src/output/rows.c src/output/rows.h \
	src/output/shell.c src/output/shell.h \
	src/output/sink.c src/output/sink.h \
	src/output/table.c \
	src/output/value.c src/output/value.h \
	src/picture/canvas.c src/picture/canvas.h \
	src/picture/cells.h \
	src/picture/colour.c src/picture/colour.h \
	src/picture/font.h \
	src/picture/layout.c src/picture/layout.h \
	src/picture/legend.c src/picture/legend.h \
	src/picture/order.c src/picture/order.h \
	src/picture/picture.c src/picture/picture.h \
	src/picture/scale.c src/picture/scale.h
src_libcli_la_LIBADD = instr/libinternal.la decode/libinternal.la $(JANSSON_LIBS) $(CSV_LIBS) $(PNG_LIBS)

# What `pixlog capture` alone needs of the decoder.
src_libcli_la_SOURCES += decode/include/pixlog_recording.h decode/recording/recording.c

# The way from the installed program to the capture library.
src/launch.lo: AM_CPPFLAGS += -DHOOK_FOLDER='"$(shell realpath -ms --relative-to='$(bindir)' '$(pkglibdir)')/"'

nodist_src_libcli_la_SOURCES = src/picture/glyphs.c
src/picture/glyphs.c: src/picture/font.awk
	$(AM_V_GEN)$(MKDIR_P) src/picture && \
	$(PCF2BDF) "$(LEGEND_FONT)" | $(AWK) -f $(srcdir)/src/picture/font.awk > $@.tmp && mv $@.tmp $@

bin_PROGRAMS = pixlog
pixlog_SOURCES = src/main.c
pixlog_LDADD = src/libcli.la
if WINDOWS
pixlog_LDFLAGS = -all-static -Wl,--stack,8388608
endif

completiondir = $(datadir)/bash-completion/completions
nodist_completion_DATA = src/completion/pixlog
src/completion/pixlog: src/pixlog.bash
	$(AM_V_GEN)$(MKDIR_P) src/completion && cp $(srcdir)/src/pixlog.bash $@

if !CROSS
nodist_man1_MANS = pixlog.1
pixlog.1: pixlog$(EXEEXT)
	$(AM_V_GEN)./pixlog help --man > $@.tmp && mv $@.tmp $@
endif

EXTRA_DIST += src/pixlog.bash src/picture/font.awk
CLEANFILES += src/picture/glyphs.c pixlog.1 src/completion/pixlog

cli_tests += tests/cli/analysis.sh tests/cli/output.sh tests/cli/pictures.sh
cli_tests += tests/cli/diff.sh tests/cli/faults.sh tests/cli/released.sh tests/cli/rules.sh
