/* For PROFILE=dev. Unoptimised code has 100,000 sections, on which objcopy and lintian can spend minutes. */
SECTIONS {
	.text 0 : { *(.text .text.*) }
	.rodata 0 : { *(.rodata .rodata..L* .rodata._*) }
	.data.rel.ro 0 : { *(.data.rel.ro .data.rel.ro.*) }
	.gcc_except_table 0 : { *(.gcc_except_table .gcc_except_table.*) }
}
