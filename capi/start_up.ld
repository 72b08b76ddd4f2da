/* Starting is mostly page faults, so the code that runs from dlopen to the end of PAPI's walk over the PMUs lies together.
   The patterns match mangled names, where each word follows its length. A function that they miss only costs a fault.
   `make test-start-up` names those, and fails if they are many. */
SECTIONS {
  .text.start_up : {
    *crtbegin*.o(.text)
    *(.text.pfm_initialize .text.pfm_get_pmu_info .text.pfm_get_os_event_encoding)

    /* capi/ */
    *(.text.*3pfm5guard* .text.*3pfm7session* .text.*3pfm11environment* .text.*3pfm3log*from_environment*)
    *(.text.*3pfm10handed_out* .text.*3pfm10per_thread* .text.*pfm*failure*Failure* .text.*pfm*reserve*Allocator*)

    /* Detection */
    *(.text.*6libpfm3pfm*8try_with* .text.*6libpfm7options* .text.*7Machine8identify* .text.*9Processor8set_text*)
    *(.text.*6libpfm7catalog5rules* .text.*4Host2io* .text.*4Host4list* .text.*4Host12read_limited* .text.*6libpfm4host4live*)
    *(.text.*6Kernel12device_named* .text.*6Device10box_number* .text.*21has_only_plain_events* .text.*13libpfm_tables4glob*)
    *(.text.*8Detector8rule_for* .text.*8Detector11instantiate* .text.*6libpfm3pmu3set* .text.*6libpfm3pmu8instance*)
    *(.text.*6libpfm3pmu3ids* .text.*6libpfm3pmu6owners* .text.*6libpfm3pmu6handle* .text.*6lookup*9subsystem*)

    /* Encoding */
    *(.text.*6libpfm3pfm*11encode_perf* .text.*15read_as_libpfm4* .text.*12read_further* .text.*12encode_named*)
    *(.text.*6libpfm6syntax5terms* .text.*6libpfm6syntax6number* .text.*13read_modifier* .text.*11check_locks*)

    /* What those take from other crates */
    *(.text.*ARGV_INIT_ARRAY* .text.*9panicking8set_hook* .text.*__rust_*alloc* .text.*7raw_vec* .text.*9call_once*)
    *(.text.*9from_utf8* .text.*15from_utf8_lossy* .text.*10Utf8Chunks* .text.*12CharSearcher* .text.*12trim_matches*)
    *(.text.*7CString* .text.*17join_generic_copy* .text.*17and_then_or_clear* .text.*6option*6map_or*)
    *(.text.*3vec*6retain* .text.*12dedup_by_key* .text.*16sort_unstable_by* .text.*25insertion_sort_shift_left*)
    *(.text.*filter..Filter$*4next* .text.*alloc..vec..Vec*5clone* .text.*8once_box*)
    *(.text.*drop_in_place*..Instance$* .text.*drop_in_place*..DeviceFiles$* .text.*drop_in_place*..Options$*)
    *(.text.*drop_in_place*Result$LT$libpfm..encode* .text.*drop_in_place*source..Detail* .text.*drop_in_place$LT$std..io..error*)
    *(.text.*drop_in_place$LT$alloc..vec..Vec$LT$alloc..string* .text.*drop_in_place$LT$alloc..vec..Vec$LT$std..path*)
    *(.text.*9hashbrown3map*6insert* .text.*22fallible_with_capacity*)

    /* What only some hosts run: those with tracepoints or a device without a table, and those without CPUID */
    *(.text.*6libpfm6kernel7tracefs* .text.*6libpfm6kernel6device* .text.*13libpfm_tables6layout6Format* .text.*12parse_number*)
    *(.text.*6libpfm4host4Host* .text.*6libpfm3pmu6detect* .text.*17identify_by_files*)
  }
} INSERT BEFORE .text;

/* Only a panic reads these. They would otherwise lie between the relocations and the constants, which every start reads. */
SECTIONS {
  .gcc_except_table : { *(.gcc_except_table .gcc_except_table.*) }
} INSERT AFTER .eh_frame;

/* The reserve for when malloc fails is megabytes long. After it, the small variables would need pages of their own. */
SECTIONS {
  .bss.reserve (NOLOAD) : { *(.bss.*3pfm7reserve6MEMORY* .bss.*3pfm7reserve5TAKEN*) }
} INSERT AFTER .bss;
