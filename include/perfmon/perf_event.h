/* SPDX-License-Identifier: MIT
 *
 * Linux's perf_event ABI, and a wrapper for its system call. perf_event_open(2) explains the names.
 *
 * This header and <linux/perf_event.h> can be included in either order. The first one supplies the
 * definitions; this one has those of Linux 6.12, with <stdint.h> types, whichever kernel headers are installed. */
#ifndef __PERFMON_PERF_EVENT_H__
#define __PERFMON_PERF_EVENT_H__

#include <inttypes.h>
#include <sys/types.h>

/* Other systems get the structures and constants alone, to prepare a measurement with. */
#ifdef __linux__
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Names the anonymous members for SWIG, which cannot reach them otherwise. */
#ifndef SWIG_NAME
#ifdef SWIG
#define SWIG_NAME(name) name
#else
#define SWIG_NAME(name)
#endif
#endif

/* The guards of the kernel's header, as installed and as in the kernel's tree. */
#if !defined(_LINUX_PERF_EVENT_H) && !defined(_UAPI_LINUX_PERF_EVENT_H)
#define _LINUX_PERF_EVENT_H
#define _UAPI_LINUX_PERF_EVENT_H

/* A program that includes the kernel's header next expects __u64 and its kin from it. */
#ifdef __linux__
#include <linux/types.h>
#endif

/* ---- What to count ---- */

/* attr.type, besides the numbers that sysfs gives */
enum perf_type_id {
	PERF_TYPE_HARDWARE = 0,
	PERF_TYPE_SOFTWARE = 1,
	PERF_TYPE_TRACEPOINT = 2,
	PERF_TYPE_HW_CACHE = 3,
	PERF_TYPE_RAW = 4,
	PERF_TYPE_BREAKPOINT = 5,
	PERF_TYPE_MAX = 6,
};

/* On a hybrid processor, the upper half of a generic event's config selects the PMU. */
#define PERF_PMU_TYPE_SHIFT 32
#define PERF_HW_EVENT_MASK 0xffffffff

/* attr.config for PERF_TYPE_HARDWARE */
enum perf_hw_id {
	PERF_COUNT_HW_CPU_CYCLES = 0,
	PERF_COUNT_HW_INSTRUCTIONS = 1,
	PERF_COUNT_HW_CACHE_REFERENCES = 2,
	PERF_COUNT_HW_CACHE_MISSES = 3,
	PERF_COUNT_HW_BRANCH_INSTRUCTIONS = 4,
	PERF_COUNT_HW_BRANCH_MISSES = 5,
	PERF_COUNT_HW_BUS_CYCLES = 6,
	PERF_COUNT_HW_STALLED_CYCLES_FRONTEND = 7,
	PERF_COUNT_HW_STALLED_CYCLES_BACKEND = 8,
	PERF_COUNT_HW_REF_CPU_CYCLES = 9,
	PERF_COUNT_HW_MAX = 10,
};

/* Bits 0-7 of attr.config for PERF_TYPE_HW_CACHE */
enum perf_hw_cache_id {
	PERF_COUNT_HW_CACHE_L1D = 0,
	PERF_COUNT_HW_CACHE_L1I = 1,
	PERF_COUNT_HW_CACHE_LL = 2,
	PERF_COUNT_HW_CACHE_DTLB = 3,
	PERF_COUNT_HW_CACHE_ITLB = 4,
	PERF_COUNT_HW_CACHE_BPU = 5,
	PERF_COUNT_HW_CACHE_NODE = 6,
	PERF_COUNT_HW_CACHE_MAX = 7,
};

/* Its bits 8-15 */
enum perf_hw_cache_op_id {
	PERF_COUNT_HW_CACHE_OP_READ = 0,
	PERF_COUNT_HW_CACHE_OP_WRITE = 1,
	PERF_COUNT_HW_CACHE_OP_PREFETCH = 2,
	PERF_COUNT_HW_CACHE_OP_MAX = 3,
};

/* Its bits 16-23 */
enum perf_hw_cache_op_result_id {
	PERF_COUNT_HW_CACHE_RESULT_ACCESS = 0,
	PERF_COUNT_HW_CACHE_RESULT_MISS = 1,
	PERF_COUNT_HW_CACHE_RESULT_MAX = 2,
};

/* attr.config for PERF_TYPE_SOFTWARE */
enum perf_sw_ids {
	PERF_COUNT_SW_CPU_CLOCK = 0,
	PERF_COUNT_SW_TASK_CLOCK = 1,
	PERF_COUNT_SW_PAGE_FAULTS = 2,
	PERF_COUNT_SW_CONTEXT_SWITCHES = 3,
	PERF_COUNT_SW_CPU_MIGRATIONS = 4,
	PERF_COUNT_SW_PAGE_FAULTS_MIN = 5,
	PERF_COUNT_SW_PAGE_FAULTS_MAJ = 6,
	PERF_COUNT_SW_ALIGNMENT_FAULTS = 7,
	PERF_COUNT_SW_EMULATION_FAULTS = 8,
	PERF_COUNT_SW_DUMMY = 9,
	PERF_COUNT_SW_BPF_OUTPUT = 10,
	PERF_COUNT_SW_CGROUP_SWITCHES = 11,
	PERF_COUNT_SW_MAX = 12,
};

/* attr.sample_type */
enum perf_event_sample_format {
	PERF_SAMPLE_IP = 1U << 0,
	PERF_SAMPLE_TID = 1U << 1,
	PERF_SAMPLE_TIME = 1U << 2,
	PERF_SAMPLE_ADDR = 1U << 3,
	PERF_SAMPLE_READ = 1U << 4,
	PERF_SAMPLE_CALLCHAIN = 1U << 5,
	PERF_SAMPLE_ID = 1U << 6,
	PERF_SAMPLE_CPU = 1U << 7,
	PERF_SAMPLE_PERIOD = 1U << 8,
	PERF_SAMPLE_STREAM_ID = 1U << 9,
	PERF_SAMPLE_RAW = 1U << 10,
	PERF_SAMPLE_BRANCH_STACK = 1U << 11,
	PERF_SAMPLE_REGS_USER = 1U << 12,
	PERF_SAMPLE_STACK_USER = 1U << 13,
	PERF_SAMPLE_WEIGHT = 1U << 14,
	PERF_SAMPLE_DATA_SRC = 1U << 15,
	PERF_SAMPLE_IDENTIFIER = 1U << 16,
	PERF_SAMPLE_TRANSACTION = 1U << 17,
	PERF_SAMPLE_REGS_INTR = 1U << 18,
	PERF_SAMPLE_PHYS_ADDR = 1U << 19,
	PERF_SAMPLE_AUX = 1U << 20,
	PERF_SAMPLE_CGROUP = 1U << 21,
	PERF_SAMPLE_DATA_PAGE_SIZE = 1U << 22,
	PERF_SAMPLE_CODE_PAGE_SIZE = 1U << 23,
	PERF_SAMPLE_WEIGHT_STRUCT = 1U << 24,
	PERF_SAMPLE_MAX = 1U << 25,
};

#define PERF_SAMPLE_WEIGHT_TYPE (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)

/* Bit numbers in attr.branch_sample_type */
enum perf_branch_sample_type_shift {
	PERF_SAMPLE_BRANCH_USER_SHIFT = 0,
	PERF_SAMPLE_BRANCH_KERNEL_SHIFT = 1,
	PERF_SAMPLE_BRANCH_HV_SHIFT = 2,
	PERF_SAMPLE_BRANCH_ANY_SHIFT = 3,
	PERF_SAMPLE_BRANCH_ANY_CALL_SHIFT = 4,
	PERF_SAMPLE_BRANCH_ANY_RETURN_SHIFT = 5,
	PERF_SAMPLE_BRANCH_IND_CALL_SHIFT = 6,
	PERF_SAMPLE_BRANCH_ABORT_TX_SHIFT = 7,
	PERF_SAMPLE_BRANCH_IN_TX_SHIFT = 8,
	PERF_SAMPLE_BRANCH_NO_TX_SHIFT = 9,
	PERF_SAMPLE_BRANCH_COND_SHIFT = 10,
	PERF_SAMPLE_BRANCH_CALL_STACK_SHIFT = 11,
	PERF_SAMPLE_BRANCH_IND_JUMP_SHIFT = 12,
	PERF_SAMPLE_BRANCH_CALL_SHIFT = 13,
	PERF_SAMPLE_BRANCH_NO_FLAGS_SHIFT = 14,
	PERF_SAMPLE_BRANCH_NO_CYCLES_SHIFT = 15,
	PERF_SAMPLE_BRANCH_TYPE_SAVE_SHIFT = 16,
	PERF_SAMPLE_BRANCH_HW_INDEX_SHIFT = 17,
	PERF_SAMPLE_BRANCH_PRIV_SAVE_SHIFT = 18,
	PERF_SAMPLE_BRANCH_COUNTERS_SHIFT = 19,
	PERF_SAMPLE_BRANCH_MAX_SHIFT = 20,
};

/* attr.branch_sample_type */
enum perf_branch_sample_type {
	PERF_SAMPLE_BRANCH_USER = 1U << 0,
	PERF_SAMPLE_BRANCH_KERNEL = 1U << 1,
	PERF_SAMPLE_BRANCH_HV = 1U << 2,
	PERF_SAMPLE_BRANCH_ANY = 1U << 3,
	PERF_SAMPLE_BRANCH_ANY_CALL = 1U << 4,
	PERF_SAMPLE_BRANCH_ANY_RETURN = 1U << 5,
	PERF_SAMPLE_BRANCH_IND_CALL = 1U << 6,
	PERF_SAMPLE_BRANCH_ABORT_TX = 1U << 7,
	PERF_SAMPLE_BRANCH_IN_TX = 1U << 8,
	PERF_SAMPLE_BRANCH_NO_TX = 1U << 9,
	PERF_SAMPLE_BRANCH_COND = 1U << 10,
	PERF_SAMPLE_BRANCH_CALL_STACK = 1U << 11,
	PERF_SAMPLE_BRANCH_IND_JUMP = 1U << 12,
	PERF_SAMPLE_BRANCH_CALL = 1U << 13,
	PERF_SAMPLE_BRANCH_NO_FLAGS = 1U << 14,
	PERF_SAMPLE_BRANCH_NO_CYCLES = 1U << 15,
	PERF_SAMPLE_BRANCH_TYPE_SAVE = 1U << 16,
	PERF_SAMPLE_BRANCH_HW_INDEX = 1U << 17,
	PERF_SAMPLE_BRANCH_PRIV_SAVE = 1U << 18,
	PERF_SAMPLE_BRANCH_COUNTERS = 1U << 19,
	PERF_SAMPLE_BRANCH_MAX = 1U << 20,
};

#define PERF_SAMPLE_BRANCH_PLM_ALL (PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_KERNEL | PERF_SAMPLE_BRANCH_HV)

/* attr.read_format */
enum perf_event_read_format {
	PERF_FORMAT_TOTAL_TIME_ENABLED = 1U << 0,
	PERF_FORMAT_TOTAL_TIME_RUNNING = 1U << 1,
	PERF_FORMAT_ID = 1U << 2,
	PERF_FORMAT_GROUP = 1U << 3,
	PERF_FORMAT_LOST = 1U << 4,
	PERF_FORMAT_MAX = 1U << 5,
};

/* attr.size, as the structure grew */
#define PERF_ATTR_SIZE_VER0 64
#define PERF_ATTR_SIZE_VER1 72
#define PERF_ATTR_SIZE_VER2 80
#define PERF_ATTR_SIZE_VER3 96
#define PERF_ATTR_SIZE_VER4 104
#define PERF_ATTR_SIZE_VER5 112
#define PERF_ATTR_SIZE_VER6 120
#define PERF_ATTR_SIZE_VER7 128
#define PERF_ATTR_SIZE_VER8 136

struct perf_event_attr {
	uint32_t type;
	uint32_t size;
	uint64_t config;
	union {
		uint64_t sample_period;
		uint64_t sample_freq;
	} SWIG_NAME(sample);
	uint64_t sample_type;
	uint64_t read_format;
	uint64_t disabled : 1;
	uint64_t inherit : 1;
	uint64_t pinned : 1;
	uint64_t exclusive : 1;
	uint64_t exclude_user : 1;
	uint64_t exclude_kernel : 1;
	uint64_t exclude_hv : 1;
	uint64_t exclude_idle : 1;
	uint64_t mmap : 1;
	uint64_t comm : 1;
	uint64_t freq : 1;
	uint64_t inherit_stat : 1;
	uint64_t enable_on_exec : 1;
	uint64_t task : 1;
	uint64_t watermark : 1;
	uint64_t precise_ip : 2;
	uint64_t mmap_data : 1;
	uint64_t sample_id_all : 1;
	uint64_t exclude_host : 1;
	uint64_t exclude_guest : 1;
	uint64_t exclude_callchain_kernel : 1;
	uint64_t exclude_callchain_user : 1;
	uint64_t mmap2 : 1;
	uint64_t comm_exec : 1;
	uint64_t use_clockid : 1;
	uint64_t context_switch : 1;
	uint64_t write_backward : 1;
	uint64_t namespaces : 1;
	uint64_t ksymbol : 1;
	uint64_t bpf_event : 1;
	uint64_t aux_output : 1;
	uint64_t cgroup : 1;
	uint64_t text_poke : 1;
	uint64_t build_id : 1;
	uint64_t inherit_thread : 1;
	uint64_t remove_on_exec : 1;
	uint64_t sigtrap : 1;
	uint64_t __reserved_1 : 26;
	union {
		uint32_t wakeup_events;
		uint32_t wakeup_watermark;
	} SWIG_NAME(wakeup);
	uint32_t bp_type;
	union {
		uint64_t bp_addr;
		uint64_t kprobe_func;
		uint64_t uprobe_path;
		uint64_t config1;
	} SWIG_NAME(bpa);
	union {
		uint64_t bp_len;
		uint64_t kprobe_addr;
		uint64_t probe_offset;
		uint64_t config2;
	} SWIG_NAME(bpb);
	uint64_t branch_sample_type;
	uint64_t sample_regs_user;
	uint32_t sample_stack_user;
	int32_t clockid;
	uint64_t sample_regs_intr;
	uint32_t aux_watermark;
	uint16_t sample_max_stack;
	uint16_t __reserved_2;
	uint32_t aux_sample_size;
	uint32_t __reserved_3;
	uint64_t sig_data;
	uint64_t config3;
};

/* ---- Opening and controlling a counter ---- */

#define PERF_FLAG_FD_NO_GROUP 0x1UL
#define PERF_FLAG_FD_OUTPUT 0x2UL
#define PERF_FLAG_PID_CGROUP 0x4UL
#define PERF_FLAG_FD_CLOEXEC 0x8UL

struct perf_event_query_bpf {
	uint32_t ids_len;
	uint32_t prog_cnt;
	uint32_t ids[0];
};

#ifdef __linux__
#define PERF_EVENT_IOC_ENABLE _IO('$', 0)
#define PERF_EVENT_IOC_DISABLE _IO('$', 1)
#define PERF_EVENT_IOC_REFRESH _IO('$', 2)
#define PERF_EVENT_IOC_RESET _IO('$', 3)
#define PERF_EVENT_IOC_PERIOD _IOW('$', 4, uint64_t)
#define PERF_EVENT_IOC_SET_OUTPUT _IO('$', 5)
#define PERF_EVENT_IOC_SET_FILTER _IOW('$', 6, char *)
#define PERF_EVENT_IOC_ID _IOR('$', 7, uint64_t *)
#define PERF_EVENT_IOC_SET_BPF _IOW('$', 8, uint32_t)
#define PERF_EVENT_IOC_PAUSE_OUTPUT _IOW('$', 9, uint32_t)
#define PERF_EVENT_IOC_QUERY_BPF _IOWR('$', 10, struct perf_event_query_bpf *)
#define PERF_EVENT_IOC_MODIFY_ATTRIBUTES _IOW('$', 11, struct perf_event_attr *)
#endif

/* The argument of ENABLE, DISABLE and RESET */
enum perf_event_ioc_flags {
	PERF_IOC_FLAG_GROUP = 1U << 0,
};

/* ---- The ring buffer ---- */

/* Its first page */
struct perf_event_mmap_page {
	uint32_t version;
	uint32_t compat_version;
	uint32_t lock;
	uint32_t index;
	int64_t offset;
	uint64_t time_enabled;
	uint64_t time_running;
	union {
		uint64_t capabilities;
		struct {
			uint64_t cap_bit0 : 1;
			uint64_t cap_bit0_is_deprecated : 1;
			uint64_t cap_usr_rdpmc : 1;
			uint64_t cap_user_time : 1;
			uint64_t cap_user_time_zero : 1;
			uint64_t cap_user_time_short : 1;
			uint64_t cap_____res : 58;
		} SWIG_NAME(rdmap_cap_s);
#ifndef SWIG
		/* The kernel's name for cap_usr_rdpmc */
		struct {
			uint64_t : 2;
			uint64_t cap_user_rdpmc : 1;
		};
#endif
	} SWIG_NAME(rdmap_cap_u);
	uint16_t pmc_width;
	uint16_t time_shift;
	uint32_t time_mult;
	uint64_t time_offset;
	uint64_t time_zero;
	uint32_t size;
	uint32_t __reserved_1;
	uint64_t time_cycles;
	uint64_t time_mask;
	uint8_t __reserved[928]; /* up to byte 1024 */
	uint64_t data_head;
	uint64_t data_tail;
	uint64_t data_offset;
	uint64_t data_size;
	uint64_t aux_head;
	uint64_t aux_tail;
	uint64_t aux_offset;
	uint64_t aux_size;
};

/* The start of each record */
struct perf_event_header {
	uint32_t type;
	uint16_t misc;
	uint16_t size;
};

/* header.type */
enum perf_event_type {
	PERF_RECORD_MMAP = 1,
	PERF_RECORD_LOST = 2,
	PERF_RECORD_COMM = 3,
	PERF_RECORD_EXIT = 4,
	PERF_RECORD_THROTTLE = 5,
	PERF_RECORD_UNTHROTTLE = 6,
	PERF_RECORD_FORK = 7,
	PERF_RECORD_READ = 8,
	PERF_RECORD_SAMPLE = 9,
	PERF_RECORD_MMAP2 = 10,
	PERF_RECORD_AUX = 11,
	PERF_RECORD_ITRACE_START = 12,
	PERF_RECORD_LOST_SAMPLES = 13,
	PERF_RECORD_SWITCH = 14,
	PERF_RECORD_SWITCH_CPU_WIDE = 15,
	PERF_RECORD_NAMESPACES = 16,
	PERF_RECORD_KSYMBOL = 17,
	PERF_RECORD_BPF_EVENT = 18,
	PERF_RECORD_CGROUP = 19,
	PERF_RECORD_TEXT_POKE = 20,
	PERF_RECORD_AUX_OUTPUT_HW_ID = 21,
	PERF_RECORD_MAX = 22,
};

/* header.misc; what bits 13 and 14 mean depends on the type */
#define PERF_RECORD_MISC_CPUMODE_MASK 0x7
#define PERF_RECORD_MISC_CPUMODE_UNKNOWN 0x0
#define PERF_RECORD_MISC_KERNEL 0x1
#define PERF_RECORD_MISC_USER 0x2
#define PERF_RECORD_MISC_HYPERVISOR 0x3
#define PERF_RECORD_MISC_GUEST_KERNEL 0x4
#define PERF_RECORD_MISC_GUEST_USER 0x5
#define PERF_RECORD_MISC_PROC_MAP_PARSE_TIMEOUT 0x1000
#define PERF_RECORD_MISC_MMAP_DATA 0x2000
#define PERF_RECORD_MISC_COMM_EXEC 0x2000
#define PERF_RECORD_MISC_FORK_EXEC 0x2000
#define PERF_RECORD_MISC_SWITCH_OUT 0x2000
#define PERF_RECORD_MISC_EXACT_IP 0x4000
#define PERF_RECORD_MISC_SWITCH_OUT_PREEMPT 0x4000
#define PERF_RECORD_MISC_MMAP_BUILD_ID 0x4000
#define PERF_RECORD_MISC_EXT_RESERVED 0x8000

/* ---- Inside a sample ---- */

#define PERF_MAX_STACK_DEPTH 127
#define PERF_MAX_CONTEXTS_PER_STACK 8

/* Markers between the addresses of a call chain */
enum perf_callchain_context {
	PERF_CONTEXT_HV = (uint64_t)-32,
	PERF_CONTEXT_KERNEL = (uint64_t)-128,
	PERF_CONTEXT_USER = (uint64_t)-512,
	PERF_CONTEXT_GUEST = (uint64_t)-2048,
	PERF_CONTEXT_GUEST_KERNEL = (uint64_t)-2176,
	PERF_CONTEXT_GUEST_USER = (uint64_t)-2560,
	PERF_CONTEXT_MAX = (uint64_t)-4095,
};

/* Precedes sampled registers */
enum perf_sample_regs_abi {
	PERF_SAMPLE_REGS_ABI_NONE = 0,
	PERF_SAMPLE_REGS_ABI_32 = 1,
	PERF_SAMPLE_REGS_ABI_64 = 2,
};

/* PERF_SAMPLE_TRANSACTION */
enum perf_txn_qualifier {
	PERF_TXN_ELISION = 1U << 0,
	PERF_TXN_TRANSACTION = 1U << 1,
	PERF_TXN_SYNC = 1U << 2,
	PERF_TXN_ASYNC = 1U << 3,
	PERF_TXN_RETRY = 1U << 4,
	PERF_TXN_CONFLICT = 1U << 5,
	PERF_TXN_CAPACITY_WRITE = 1U << 6,
	PERF_TXN_CAPACITY_READ = 1U << 7,
	PERF_TXN_MAX = 1U << 8,
	PERF_TXN_ABORT_MASK = 0xffffffffULL << 32,
	PERF_TXN_ABORT_SHIFT = 32,
};

/* PERF_SAMPLE_BRANCH_STACK */
struct perf_branch_entry {
	uint64_t from;
	uint64_t to;
	uint64_t mispred : 1;
	uint64_t predicted : 1;
	uint64_t in_tx : 1;
	uint64_t abort : 1;
	uint64_t cycles : 16;
	uint64_t type : 4;
	uint64_t spec : 2;
	uint64_t new_type : 4;
	uint64_t priv : 3;
	uint64_t reserved : 31;
};

struct perf_branch_stack {
	uint64_t nr;
	struct perf_branch_entry entries[0];
};

#define PERF_BRANCH_ENTRY_INFO_BITS_MAX 33

/* entry.type */
enum perf_branch_type {
	PERF_BR_UNKNOWN = 0,
	PERF_BR_COND = 1,
	PERF_BR_UNCOND = 2,
	PERF_BR_IND = 3,
	PERF_BR_CALL = 4,
	PERF_BR_IND_CALL = 5,
	PERF_BR_RET = 6,
	PERF_BR_SYSCALL = 7,
	PERF_BR_SYSRET = 8,
	PERF_BR_COND_CALL = 9,
	PERF_BR_COND_RET = 10,
	PERF_BR_ERET = 11,
	PERF_BR_IRQ = 12,
	PERF_BR_SERROR = 13,
	PERF_BR_NO_TX = 14,
	PERF_BR_EXTEND_ABI = 15,
	PERF_BR_MAX = 16,
};

/* entry.spec */
enum perf_branch_spec {
	PERF_BR_SPEC_NA = 0,
	PERF_BR_SPEC_WRONG_PATH = 1,
	PERF_BR_NON_SPEC_CORRECT_PATH = 2,
	PERF_BR_SPEC_CORRECT_PATH = 3,
	PERF_BR_SPEC_MAX = 4,
};

/* entry.new_type, when type is PERF_BR_EXTEND_ABI */
enum perf_branch_fault {
	PERF_BR_NEW_FAULT_ALGN = 0,
	PERF_BR_NEW_FAULT_DATA = 1,
	PERF_BR_NEW_FAULT_INST = 2,
	PERF_BR_NEW_ARCH_1 = 3,
	PERF_BR_NEW_ARCH_2 = 4,
	PERF_BR_NEW_ARCH_3 = 5,
	PERF_BR_NEW_ARCH_4 = 6,
	PERF_BR_NEW_ARCH_5 = 7,
	PERF_BR_NEW_MAX = 8,
};

#define PERF_BR_ARM64_FIQ PERF_BR_NEW_ARCH_1
#define PERF_BR_ARM64_DEBUG_HALT PERF_BR_NEW_ARCH_2
#define PERF_BR_ARM64_DEBUG_EXIT PERF_BR_NEW_ARCH_3
#define PERF_BR_ARM64_DEBUG_INST PERF_BR_NEW_ARCH_4
#define PERF_BR_ARM64_DEBUG_DATA PERF_BR_NEW_ARCH_5

/* entry.priv */
enum perf_branch_priv {
	PERF_BR_PRIV_UNKNOWN = 0,
	PERF_BR_PRIV_USER = 1,
	PERF_BR_PRIV_KERNEL = 2,
	PERF_BR_PRIV_HV = 3,
};

/* PERF_SAMPLE_WEIGHT and PERF_SAMPLE_WEIGHT_STRUCT */
union perf_sample_weight {
	uint64_t full;
	struct {
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
		uint16_t var3_w;
		uint16_t var2_w;
		uint32_t var1_dw;
#else
		uint32_t var1_dw;
		uint16_t var2_w;
		uint16_t var3_w;
#endif
	} SWIG_NAME(parts);
};

/* PERF_SAMPLE_DATA_SRC */
union perf_mem_data_src {
	uint64_t val;
	struct {
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
		uint64_t mem_rsvd : 18;
		uint64_t mem_hops : 3;
		uint64_t mem_blk : 3;
		uint64_t mem_snoopx : 2;
		uint64_t mem_remote : 1;
		uint64_t mem_lvl_num : 4;
		uint64_t mem_dtlb : 7;
		uint64_t mem_lock : 2;
		uint64_t mem_snoop : 5;
		uint64_t mem_lvl : 14;
		uint64_t mem_op : 5;
#else
		uint64_t mem_op : 5;
		uint64_t mem_lvl : 14;
		uint64_t mem_snoop : 5;
		uint64_t mem_lock : 2;
		uint64_t mem_dtlb : 7;
		uint64_t mem_lvl_num : 4;
		uint64_t mem_remote : 1;
		uint64_t mem_snoopx : 2;
		uint64_t mem_blk : 3;
		uint64_t mem_hops : 3;
		uint64_t mem_rsvd : 18;
#endif
	} SWIG_NAME(parts);
};

/* A value of one of its fields, shifted into place: PERF_MEM_S(OP, LOAD) */
#define PERF_MEM_S(field, value) ((uint64_t)PERF_MEM_##field##_##value << PERF_MEM_##field##_SHIFT)

#define PERF_MEM_OP_NA 0x1
#define PERF_MEM_OP_LOAD 0x2
#define PERF_MEM_OP_STORE 0x4
#define PERF_MEM_OP_PFETCH 0x8
#define PERF_MEM_OP_EXEC 0x10
#define PERF_MEM_OP_SHIFT 0

#define PERF_MEM_LVL_NA 0x1
#define PERF_MEM_LVL_HIT 0x2
#define PERF_MEM_LVL_MISS 0x4
#define PERF_MEM_LVL_L1 0x8
#define PERF_MEM_LVL_LFB 0x10
#define PERF_MEM_LVL_L2 0x20
#define PERF_MEM_LVL_L3 0x40
#define PERF_MEM_LVL_LOC_RAM 0x80
#define PERF_MEM_LVL_REM_RAM1 0x100
#define PERF_MEM_LVL_REM_RAM2 0x200
#define PERF_MEM_LVL_REM_CCE1 0x400
#define PERF_MEM_LVL_REM_CCE2 0x800
#define PERF_MEM_LVL_IO 0x1000
#define PERF_MEM_LVL_UNC 0x2000
#define PERF_MEM_LVL_SHIFT 5

#define PERF_MEM_SNOOP_NA 0x1
#define PERF_MEM_SNOOP_NONE 0x2
#define PERF_MEM_SNOOP_HIT 0x4
#define PERF_MEM_SNOOP_MISS 0x8
#define PERF_MEM_SNOOP_HITM 0x10
#define PERF_MEM_SNOOP_SHIFT 19

#define PERF_MEM_LOCK_NA 0x1
#define PERF_MEM_LOCK_LOCKED 0x2
#define PERF_MEM_LOCK_SHIFT 24

#define PERF_MEM_TLB_NA 0x1
#define PERF_MEM_TLB_HIT 0x2
#define PERF_MEM_TLB_MISS 0x4
#define PERF_MEM_TLB_L1 0x8
#define PERF_MEM_TLB_L2 0x10
#define PERF_MEM_TLB_WK 0x20
#define PERF_MEM_TLB_OS 0x40
#define PERF_MEM_TLB_SHIFT 26

#define PERF_MEM_LVLNUM_L1 0x1
#define PERF_MEM_LVLNUM_L2 0x2
#define PERF_MEM_LVLNUM_L3 0x3
#define PERF_MEM_LVLNUM_L4 0x4
#define PERF_MEM_LVLNUM_L2_MHB 0x5
#define PERF_MEM_LVLNUM_MSC 0x6
#define PERF_MEM_LVLNUM_UNC 0x8
#define PERF_MEM_LVLNUM_CXL 0x9
#define PERF_MEM_LVLNUM_IO 0xa
#define PERF_MEM_LVLNUM_ANY_CACHE 0xb
#define PERF_MEM_LVLNUM_LFB 0xc
#define PERF_MEM_LVLNUM_RAM 0xd
#define PERF_MEM_LVLNUM_PMEM 0xe
#define PERF_MEM_LVLNUM_NA 0xf
#define PERF_MEM_LVLNUM_SHIFT 33

#define PERF_MEM_REMOTE_REMOTE 0x1
#define PERF_MEM_REMOTE_SHIFT 37

#define PERF_MEM_SNOOPX_FWD 0x1
#define PERF_MEM_SNOOPX_PEER 0x2
#define PERF_MEM_SNOOPX_SHIFT 38

#define PERF_MEM_BLK_NA 0x1
#define PERF_MEM_BLK_DATA 0x2
#define PERF_MEM_BLK_ADDR 0x4
#define PERF_MEM_BLK_SHIFT 40

#define PERF_MEM_HOPS_0 0x1
#define PERF_MEM_HOPS_1 0x2
#define PERF_MEM_HOPS_2 0x3
#define PERF_MEM_HOPS_3 0x4
#define PERF_MEM_HOPS_SHIFT 43

/* ---- Inside other records ---- */

/* PERF_RECORD_AUX */
#define PERF_AUX_FLAG_TRUNCATED 0x1
#define PERF_AUX_FLAG_OVERWRITE 0x2
#define PERF_AUX_FLAG_PARTIAL 0x4
#define PERF_AUX_FLAG_COLLISION 0x8
#define PERF_AUX_FLAG_PMU_FORMAT_TYPE_MASK 0xff00
#define PERF_AUX_FLAG_CORESIGHT_FORMAT_CORESIGHT 0x0
#define PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW 0x100

/* PERF_RECORD_NAMESPACES */
struct perf_ns_link_info {
	uint64_t dev;
	uint64_t ino;
};

/* Indexes into its array of those */
enum perf_ns_type {
	NET_NS_INDEX = 0,
	UTS_NS_INDEX = 1,
	IPC_NS_INDEX = 2,
	PID_NS_INDEX = 3,
	USER_NS_INDEX = 4,
	MNT_NS_INDEX = 5,
	CGROUP_NS_INDEX = 6,
	NR_NAMESPACES = 7,
};

/* PERF_RECORD_KSYMBOL */
enum perf_record_ksymbol_type {
	PERF_RECORD_KSYMBOL_TYPE_UNKNOWN = 0,
	PERF_RECORD_KSYMBOL_TYPE_BPF = 1,
	PERF_RECORD_KSYMBOL_TYPE_OOL = 2,
	PERF_RECORD_KSYMBOL_TYPE_MAX = 3,
};

#define PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER 0x1

/* PERF_RECORD_BPF_EVENT */
enum perf_bpf_event_type {
	PERF_BPF_EVENT_UNKNOWN = 0,
	PERF_BPF_EVENT_PROG_LOAD = 1,
	PERF_BPF_EVENT_PROG_UNLOAD = 2,
	PERF_BPF_EVENT_MAX = 3,
};

#endif /* the kernel's definitions */

/* ---- What the kernel's header lacks ---- */

typedef struct perf_event_attr perf_event_attr_t;

#define PERF_EVENT_MISC_CPUMODE_MASK PERF_RECORD_MISC_CPUMODE_MASK
#define PERF_EVENT_MISC_CPUMODE_UNKNOWN PERF_RECORD_MISC_CPUMODE_UNKNOWN
#define PERF_EVENT_MISC_KERNEL PERF_RECORD_MISC_KERNEL
#define PERF_EVENT_MISC_USER PERF_RECORD_MISC_USER
#define PERF_EVENT_MISC_HYPERVISOR PERF_RECORD_MISC_HYPERVISOR
#define PERF_RECORD_MISC_EXACT PERF_RECORD_MISC_EXACT_IP

#ifndef PR_TASK_PERF_EVENTS_DISABLE
#define PR_TASK_PERF_EVENTS_DISABLE 31
#define PR_TASK_PERF_EVENTS_ENABLE 32
#endif

#ifdef __linux__
/* The C library hides syscall() from strictly conforming programs. */
#if !defined(__cplusplus) && !defined(__USE_MISC) && !defined(_GNU_SOURCE) && !defined(_BSD_SOURCE) && !defined(SWIG)
extern long syscall(long number, ...);
#endif

static inline int perf_event_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd, unsigned long flags)
{
	return (int)syscall(__NR_perf_event_open, attr, pid, cpu, group_fd, flags);
}
#endif

#ifdef __cplusplus
}
#endif

#endif /* __PERFMON_PERF_EVENT_H__ */
