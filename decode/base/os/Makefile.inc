decode_libinternal_la_SOURCES += \
	decode/base/os.h \
	decode/base/os/file.c \
	decode/base/os/path.c \
	decode/base/os/port.h

if WINDOWS
decode_libinternal_la_SOURCES += \
	decode/base/os/windows/files.c \
	decode/base/os/windows/program.c \
	decode/base/os/windows/threads.c \
	decode/base/os/windows/wide.c decode/base/os/windows/wide.h
else
decode_libinternal_la_SOURCES += \
	decode/base/os/posix/files.c \
	decode/base/os/posix/program.c \
	decode/base/os/posix/threads.c
endif
