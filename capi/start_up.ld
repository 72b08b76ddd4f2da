/* Starting is mostly page faults, so the code that runs from dlopen to the end of PAPI's walk over the PMUs lies together.
   The patterns match names in Rust's v0 mangling: each word follows its length, a plain function starts with _RNv and a
   closure with _RNC. A function that they miss only costs a fault. `make test-start-up` names those, and fails if they
   are many. */
SECTIONS {
  .text.start_up : {
    *crtbegin*.o(.text)
    *(.text.pfm_initialize .text.pfm_get_pmu_info .text.pfm_get_os_event_encoding)

    /* capi/ */
    *(.text.*3pfm5guard20without_cancellation*6detect* .text.*7session4keep* .text.*7session6detect* .text.*16from_environment*)
    *(.text.*7Session6refuse* .text.*3pfm7failure*Failure* .text.*3pfm10per_thread*)
    *(.text.*3pfm11environment* .text.*3pfm10handed_out* .text.*3pfm7reserve*Allocator*)

    /* Detection */
    *(.text.*3Pfm8try_with* .text.*drop_in_place*7Options* .text.*7Machine8identify* .text.*9Processor8set_text*)
    *(.text.*4Host2io* .text.*4Host4list* .text.*4Host12read_limited* .text.*4host4live4open*)
    *(.text.*6Kernel12device_named* .text.*6Device10box_number* .text.*6Device6folder* .text.*21has_only_plain_events*)
    *(.text.*11DeviceFilesEEB*)
    *(.text.*25insertion_sort_shift_left*12list_devices* .text.*_RNC*12list_devices*)
    *(.text.*25insertion_sort_shift_left*8Detector7present* .text.*_RNC*8Detector7present*)
    *(.text.*8Detector8rule_for* .text.*8Detector11instantiate* .text.*5rules9satisfies* .text.*4glob7matches*)
    *(.text.*6libpfm3pmu3setNtB?_6PmuSet* .text.*15searched_tables* .text.*18devices_with_event*)
    *(.text.*3pmu8instanceNtB?_8Instance* .text.*13device_of_box* .text.*drop_in_place*8InstanceEB* .text.*3ids6claims*)

    /* The walk, and the first unknown name */
    *(.text.*3pmu6handleNtB?_3Pmu* .text.*3Pmu9subsystem* .text.*6Owners4find* .text.*20vendors_events_named*)
    *(.text.*7OnceBox*6PmuSet9tableless* .text.*7OnceBox*6PmuSet6owners* .text.*7OnceBox*6Kernel7tracefs*)
    *(.text.*7OnceBox*11top_down_in* .text.*6Device11event_files*)
    *(.text.*6Filter*16searched_devices* .text.*6map_or*7libpfm44find* .text.*drop_in_place*6source6Detail*)

    /* Encoding */
    *(.text.*3Pfm11encode_perf* .text.*15read_as_libpfm4*9encode_as* .text.*12read_furtheruE* .text.*12encode_named*)
    *(.text.*drop_in_place*8Encoding*)

    /* What those take from other crates */
    *(.text.*ARGV_INIT_ARRAY* .text.*9panicking8set_hook* .text.*__rust_*alloc* .text.*7raw_vec*)
    *(.text.*9from_utf8* .text.*15from_utf8_lossy* .text.*10Utf8Chunks*4next* .text.*12CharSearcher*10next_match*)
    *(.text.*7CString* .text.*17join_generic_copyehReE*6libpfm .text.*3Vec*6StringE*5Clone5clone*)
    *(.text.*7HashMap*6Stringu*6insert* .text.*22fallible_with_capacity*)

    /* Modifiers */
    *(.text.*5terms11split_terms* .text.*4Term5parse* .text.*6number7integer* .text.*23check_written_modifiers*)

    /* What only some hosts run: those with tracepoints or a device without a table, and those without CPUID */
    *(.text.*_RN[vC]*6libpfm6kernel7tracefs* .text.*_RN[vC]*6libpfm6kernel6device* .text.*6Format5parse*)
    *(.text.*4line12parse_number*)
    *(.text.*_RN[vC]*6libpfm4host*4Host* .text.*_RN[vC]*6libpfm3pmu6detect* .text.*7OnceBox* .text.*17identify_by_files*)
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
