/* Starting is mostly page faults, so the code that runs between dlopen and the first encoding lies together.
   The patterns match mangled names. A function that they miss only costs a fault. */
SECTIONS {
  .text.start_up : {
    *crtbegin*.o(.text)
    *(.text.*ARGV_INIT_ARRAY* .text.pfm_initialize .text.pfm_get_os_event_encoding .text.pfm_get_perf_event_encoding)
    *(.text._ZN3pfm7session* .text._ZN3pfm10perf_event* .text._ZN3pfm10handed_out* .text._ZN3pfm11environment*)
    *(.text._ZN3pfm5guard* .text._ZN3pfm3log* .text._ZN3pfm12memory_watch* .text.*__rust_*alloc* .text.*panicking*set_hook*)
    *(.text._ZN6libpfm3pfm* .text._ZN6libpfm3pmu* .text._ZN6libpfm7options* .text._ZN6libpfm7builtin* .text._ZN6libpfm8instance*)
    *(.text._ZN6libpfm6detect* .text._ZN6libpfm4host4Host* .text._ZN6libpfm4host*list_folder* .text._ZN6libpfm5sysfs7devices*)
    *(.text._ZN6libpfm5sysfs8position* .text._ZN6libpfm5sysfs6Device* .text._ZN6libpfm5event* .text._ZN6libpfm6encode*)
    *(.text._ZN6libpfm7resolve5parts* .text._ZN6libpfm7resolve6lookup* .text._ZN6libpfm7resolve7request* .text._ZN6libpfm7resolve*encode_generally*)
    *(.text._ZN13libpfm_tables4glob* .text._ZN13libpfm_tables5index*places* .text._ZN13libpfm_tables7catalog*from_parts*)
    *(.text.*drop_in_place*libpfm..instance* .text.*drop_in_place*libpfm..options* .text.*raw_vec*finish_grow* .text.*raw_vec*do_reserve*)
    *(.text.*raw_vec*grow_one* .text.*ffi5c_str* .text.*insertion_sort_shift_left* .text.*str8converts9from_utf8*)
  }
} INSERT BEFORE .text;

/* The reserve for when malloc fails is megabytes long. After it, the small variables would need pages of their own. */
SECTIONS {
  .bss.reserve (NOLOAD) : { *(.bss._ZN3pfm7reserve6MEMORY* .bss._ZN3pfm7reserve5TAKEN*) }
} INSERT AFTER .bss;
