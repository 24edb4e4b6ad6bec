decode_libinternal_la_SOURCES += \
	decode/base/os.h \
	decode/base/os/file.c \
	decode/base/os/path.c \
	decode/base/os/port.h \
	decode/base/process.h \
	decode/base/trigger.h

if WINDOWS
decode_libinternal_la_SOURCES += \
	decode/base/os/windows/files.c \
	decode/base/os/windows/process.c \
	decode/base/os/windows/program.c \
	decode/base/os/windows/threads.c \
	decode/base/os/windows/trigger.c \
	decode/base/os/windows/wide.c decode/base/os/windows/wide.h
else
decode_libinternal_la_SOURCES += \
	decode/base/os/posix/files.c \
	decode/base/os/posix/flusher.c \
	decode/base/os/posix/process.c \
	decode/base/os/posix/program.c \
	decode/base/os/posix/threads.c \
	decode/base/os/posix/trigger.c
endif
