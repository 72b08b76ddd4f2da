/* SPDX-License-Identifier: MIT
 * Generated from capi/ by `make headers`. Do not edit. */

#ifndef __PFMLIB_EXT_H__
#define __PFMLIB_EXT_H__

#include <perfmon/pfmlib_perf_event.h>

/* Each structure's size in the first release, which never changes. A size of 0 means this one. */
#define PFM_FULL_EVENT_ABI0 PFM_SIZE_BY_MODEL(272, 268)
#define PFM_METRIC_INFO_ABI0 PFM_SIZE_BY_MODEL(64, 36)
/* The least size of a pfm_check_t from any release of the library. */
#define PFM_CHECK_ABI0 PFM_SIZE_BY_MODEL(88, 56)
/* Likewise for the parts of a plan. */
#define PFM_PLAN_ABI0 PFM_SIZE_BY_MODEL(64, 44)
#define PFM_PLAN_RUN_ABI0 PFM_SIZE_BY_MODEL(32, 20)
#define PFM_PLAN_COUNTER_ABI0 PFM_SIZE_BY_MODEL(88, 56)
#define PFM_PLAN_EVENT_ABI0 PFM_SIZE_BY_MODEL(64, 36)
#define PFM_PLAN_METRIC_ABI0 PFM_SIZE_BY_MODEL(56, 32)
/* And for what was counted. */
#define PFM_COUNT_ABI0 PFM_SIZE_BY_MODEL(96, 76)
#define PFM_REGION_ABI0 PFM_SIZE_BY_MODEL(80, 56)

/**
 * The most umasks that one event string can name.
 */
#define PFM_MAX_UMASKS 64

/**
 * What Linux would do with an event. A worse verdict is greater.
 */
typedef enum pfm_verdict_t {
    /**
     * It opens, and counts what was asked for.
     */
    PFM_VERDICT_OK = 0,
    /**
     * The library has no rule that tells.
     */
    PFM_VERDICT_UNKNOWN = 1,
    /**
     * It opens, but something that was asked for is dropped, or something else is counted.
     */
    PFM_VERDICT_MISCOUNTS = 2,
    /**
     * The string does not encode, or the kernel rejects the attr or its group, or can never schedule it.
     */
    PFM_VERDICT_REFUSED = 3,
} pfm_verdict_t;

/**
 * Whose way of writing an event a string follows.
 */
typedef enum pfm_spelling_t {
    /**
     * `pmu::EVENT:UMASK`
     */
    PFM_SPELLING_LIBPFM = 0,
    /**
     * The vendor's name, such as `EVENT.UMASK`
     */
    PFM_SPELLING_VENDOR = 1,
    /**
     * perf's, such as `cpu/event=0xc0/`
     */
    PFM_SPELLING_PERF = 2,
} pfm_spelling_t;

/**
 * Whether a plan leaves a counter to the NMI watchdog.
 */
typedef enum pfm_watchdog_t {
    /**
     * In a request: as the host tells. In a plan: the host does not tell, and none is left.
     */
    PFM_WATCHDOG_DEFAULT = 0,
    PFM_WATCHDOG_OFF = 1,
    PFM_WATCHDOG_ON = 2,
} pfm_watchdog_t;

/**
 * How `pfm_print_regions` writes.
 */
typedef enum pfm_report_t {
    /**
     * A row for each region and thread.
     */
    PFM_REPORT_TABLE = 0,
    /**
     * One object on one line.
     */
    PFM_REPORT_JSON = 1,
} pfm_report_t;

/**
 * Events and metrics that are open. One thread at a time may use it, and no child of `fork`.
 */
typedef struct pfm_counters_t pfm_counters_t;

/**
 * A metric whose events were found on the host. It never changes, and it outlives `pfm_terminate`.
 */
typedef struct pfm_metric_t pfm_metric_t;

/**
 * The verdict on one counter. Passing the first to `free` releases them all, with everything that they point to.
 *
 * Reach the others through `next`, and never by index: the library's items may be longer than this header's.
 */
typedef struct pfm_check_t {
    /**
     * NULL in the last.
     */
    struct pfm_check_t *next;
    /**
     * The size of this structure in the library, which may add fields at the end. At least `PFM_CHECK_ABI0`.
     */
    size_t size;
    /**
     * The event as it was written, or the label that `name=` gave it. NULL for an attr of the caller's.
     */
    const char *name;
    /**
     * What it encodes to. NULL if it does not, and for an attr of the caller's.
     */
    struct perf_event_attr *attr;
    /**
     * The rule behind the verdict, and the remedy where there is one. Never NULL; its wording may change.
     */
    const char *reason;
    /**
     * The `nwarnings` things that may still stand in the way, such as the privilege needed.
     */
    const char *const *warnings;
    /**
     * The device in sysfs whose driver gets the event, or NULL.
     */
    const char *device;
    /**
     * The counters that it may use, such as `0-3,fixed1`, or `none` if it needs none. NULL if they are not known.
     */
    const char *counters;
    /**
     * Bit n is set if `counters` has general counter n.
     */
    uint64_t general_counters;
    /**
     * Bit n is set if `counters` has fixed counter n.
     */
    uint64_t fixed_counters;
    enum pfm_verdict_t verdict;
    int nwarnings;
} pfm_check_t;

/**
 * The result for one event or metric. Passing the first to `free` releases them all.
 *
 * Reach the others through `next`, and never by index: the library's items may be longer than this header's.
 */
typedef struct pfm_count_t {
    /**
     * NULL in the last.
     */
    struct pfm_count_t *next;
    /**
     * The size of this structure in the library, which may add fields at the end. At least `PFM_COUNT_ABI0`.
     */
    size_t size;
    /**
     * An event as it was written, or a metric's name.
     */
    const char *name;
    /**
     * Of `value`. Empty for a number of events.
     */
    const char *unit;
    /**
     * Summed over boxes, kinds of core, threads and CPUs, and scaled up for multiplexing. NaN if it was not counted.
     */
    double value;
    /**
     * The sum of what an event's counters read. 0 for a metric.
     */
    uint64_t raw;
    /**
     * The nanoseconds for which its counters could have run, all added up. A metric has those of its least exact event.
     */
    uint64_t time_enabled;
    /**
     * Those for which they did. If they are fewer, `value` is an estimate.
     */
    uint64_t time_running;
    /**
     * The time that was counted, by the wall clock.
     */
    double seconds;
    /**
     * Why `value` is NaN. Otherwise NULL.
     */
    const char *reason;
    int is_metric;
    /**
     * It counts every task, as an uncore event does.
     */
    int is_system_wide;
    /**
     * The kernel's part was asked for too, but is not permitted.
     */
    int is_user_only;
    int reserved;
} pfm_count_t;

/**
 * One result of decoding. Passing the first to `free` releases them all, with their strings.
 *
 * Reach the others through `next`, and never by index: the library's items may be longer than this header's.
 */
typedef struct pfm_event_name_t {
    /**
     * NULL in the last.
     */
    struct pfm_event_name_t *next;
    /**
     * The size of this structure in the library, which may add fields at the end.
     */
    size_t size;
    const char *str;
    /**
     * The index of the event that it names.
     */
    int idx;
    enum pfm_spelling_t spelling;
} pfm_event_name_t;

/**
 * One event of a list, on one box or kind of core. Passing the first to `free` releases them all, with everything
 * that they point to.
 *
 * Reach the others through `next` and `group_leader`, and never by index: the library's items may be longer than
 * this header's.
 */
typedef struct pfm_counter_t {
    /**
     * NULL in the last.
     */
    struct pfm_counter_t *next;
    /**
     * The size of this structure in the library, which may add fields at the end.
     */
    size_t size;
    /**
     * For `perf_event_open`. The caller may change it.
     */
    struct perf_event_attr *attr;
    /**
     * The event as it was written, or the label that `name=` gave it.
     */
    const char *name;
    /**
     * Its full name.
     */
    const char *fstr;
    /**
     * Its device in sysfs; NULL for the kernel's own events, and for generic ones where all cores are alike.
     */
    const char *device;
    /**
     * What a count times `scale` is measured in, or NULL.
     */
    const char *unit;
    /**
     * The `ncpus` CPUs on which it counts. None means any.
     */
    const int *cpus;
    /**
     * 0 for a leader that was added because the kernel needs it: its count is no part of any event.
     */
    double scale;
    int ncpus;
    /**
     * 1 if it must be opened on each of `cpus`, and not for a task.
     */
    int is_system_wide;
    /**
     * The event's index.
     */
    int idx;
    /**
     * Which event of the list it is, from 0. Counters with the same position add up to that event's count.
     */
    int position;
    /**
     * The counter that leads its group, numbered from 0 in this result. Outside a group, a counter leads itself.
     */
    int leader;
    int reserved;
    /**
     * The counter that `leader` numbers: this one, or an earlier one. It is there if `size` reaches past it.
     */
    struct pfm_counter_t *group_leader;
} pfm_counter_t;

/**
 * The result of `pfm_find_full_event`. Set `size` first.
 */
typedef struct pfm_full_event_t {
    /**
     * In: `sizeof`, or 0 for `PFM_FULL_EVENT_ABI0`. Out: the bytes that were written, which are the smaller of that
     * and the library's own size. Later releases may add fields at the end.
     */
    size_t size;
    /**
     * The event's index.
     */
    int idx;
    int numasks;
    /**
     * Attribute numbers for `pfm_get_event_attr_info`, in rising order.
     */
    int umasks[PFM_MAX_UMASKS];
} pfm_full_event_t;

/**
 * The result of `pfm_get_metric_info`. Set `size` first. What it points to lasts until `pfm_close_metric`.
 */
typedef struct pfm_metric_info_t {
    const char *name;
    /**
     * May be empty.
     */
    const char *desc;
    /**
     * Of the value, such as `%`. May be empty.
     */
    const char *unit;
    /**
     * As its source writes it.
     */
    const char *formula;
    /**
     * The `nevents` strings to encode with `PFM_OS_PERF_EVENT_EXT`. Each names one box or kind of core.
     */
    const char *const *events;
    /**
     * For each event, the number of the one that must lead its group: its own, or an earlier one's.
     */
    const int *leaders;
    /**
     * In: `sizeof`, or 0 for `PFM_METRIC_INFO_ABI0`. Out: the bytes that were written, which are the smaller of that
     * and the library's own size. Later releases may add fields at the end.
     */
    size_t size;
    int nevents;
    int reserved;
} pfm_metric_info_t;

/**
 * One counter to open in a run.
 */
typedef struct pfm_plan_counter_t {
    /**
     * NULL in the run's last.
     */
    struct pfm_plan_counter_t *next;
    /**
     * At least `PFM_PLAN_COUNTER_ABI0`.
     */
    size_t size;
    /**
     * For `perf_event_open`. The caller may change it.
     */
    struct perf_event_attr *attr;
    /**
     * The first event that asked for it, as it was written, or the label that `name=` gave it.
     */
    const char *name;
    /**
     * Its full name.
     */
    const char *fstr;
    /**
     * The device in sysfs whose driver gets it. Never NULL.
     */
    const char *device;
    /**
     * The `ncpus` CPUs on which it counts. None means any.
     */
    const int *cpus;
    /**
     * What Linux does with it. It is never refused, but may miscount.
     */
    struct pfm_check_t *check;
    int ncpus;
    /**
     * 1 if it must be opened on each of `cpus`, and not for a task.
     */
    int is_system_wide;
    /**
     * From 0, through all runs of the plan: an index for the caller's own descriptors and counts.
     */
    int number;
    /**
     * The `number` of the counter that leads its group: its own, or an earlier one of this run.
     */
    int leader;
    /**
     * A general counter on which it fits, as the vendor numbers them, or -1. Linux may choose another.
     */
    int general_counter;
    /**
     * Likewise a fixed counter. Both are -1 if it needs no counter, or if no rule tells.
     */
    int fixed_counter;
} pfm_plan_counter_t;

/**
 * What is counted at the same time.
 */
typedef struct pfm_plan_run_t {
    /**
     * NULL in the last.
     */
    struct pfm_plan_run_t *next;
    /**
     * At least `PFM_PLAN_RUN_ABI0`.
     */
    size_t size;
    /**
     * The first of `ncounters`. They stand group by group, in the order in which they must be opened.
     */
    struct pfm_plan_counter_t *counters;
    int ncounters;
    /**
     * The highest `perf_event_paranoid` at which a user without `CAP_PERFMON` can count it for a task.
     */
    int highest_paranoid;
} pfm_plan_run_t;

/**
 * Where one event of the list is counted.
 */
typedef struct pfm_plan_event_t {
    /**
     * NULL in the last.
     */
    struct pfm_plan_event_t *next;
    /**
     * At least `PFM_PLAN_EVENT_ABI0`.
     */
    size_t size;
    /**
     * As it was written, or the label that `name=` gave it.
     */
    const char *name;
    /**
     * Why it is not counted, and what to do. NULL if it is counted.
     */
    const char *problem;
    /**
     * The `number` of each of its `ncounters` counters, one on each box or kind of core. Others may share them.
     */
    const int *counters;
    /**
     * One for each of `counters`. The event's value is the sum of each count times its scale.
     */
    const double *scales;
    /**
     * Of that value, or NULL.
     */
    const char *unit;
    /**
     * 0 if it has a `problem`.
     */
    int ncounters;
    /**
     * From 0, or -1 if it has a `problem`.
     */
    int run;
} pfm_plan_event_t;

/**
 * Where one metric is counted.
 */
typedef struct pfm_plan_metric_t {
    /**
     * NULL in the last.
     */
    struct pfm_plan_metric_t *next;
    /**
     * At least `PFM_PLAN_METRIC_ABI0`.
     */
    size_t size;
    /**
     * For `pfm_open_metric`.
     */
    const char *name;
    /**
     * Why it is not counted. NULL if it is counted.
     */
    const char *problem;
    /**
     * Why its events do not fit one run as a group, so that its value rests on different moments. NULL if they fit.
     */
    const char *split;
    /**
     * The `number` of the counter of each of its events, in the order of `pfm_get_metric_info`. Pass their counts to
     * `pfm_get_metric_value` with no scale.
     */
    const int *counters;
    /**
     * 0 if it has a `problem`.
     */
    int ncounters;
    /**
     * The first run that counts for it, from 0, or -1 if it has no counters.
     */
    int run;
} pfm_plan_metric_t;

/**
 * The result of `pfm_get_plan`. Passing it to `free` releases everything that it points to.
 *
 * Each `size` in it is that of the library's structure, which may gain fields at the end. So reach runs, counters,
 * events and metrics through `next`, and never by index. An empty list is NULL.
 */
typedef struct pfm_plan_t {
    /**
     * At least `PFM_PLAN_ABI0`.
     */
    size_t size;
    /**
     * The first of `nruns`.
     */
    struct pfm_plan_run_t *runs;
    /**
     * Each event of the list, in order.
     */
    struct pfm_plan_event_t *events;
    /**
     * Each metric that was named, once and in order. A group gives its members.
     */
    struct pfm_plan_metric_t *metrics;
    /**
     * The `nnotes` things that the plan takes for granted, such as the counters of a PMU that has no rules.
     */
    const char *const *notes;
    int nnotes;
    int nruns;
    /**
     * No plan has fewer runs, unless it splits a group or a metric. If it equals `nruns`, this plan is a shortest one.
     */
    int lower_bound;
    /**
     * Of all runs together.
     */
    int ncounters;
    /**
     * How many events and metrics have a `problem`.
     */
    int nunplanned;
    enum pfm_watchdog_t watchdog;
} pfm_plan_t;

/**
 * The totals of one region: over all threads, or in one. Passing the first to `free` releases all that it leads to.
 */
typedef struct pfm_region_t {
    /**
     * The next region, or the next thread of the same. NULL in the last.
     */
    struct pfm_region_t *next;
    /**
     * The size of this structure in the library, which may add fields at the end. At least `PFM_REGION_ABI0`.
     */
    size_t size;
    const char *name;
    /**
     * The region in which it was first begun, or NULL.
     */
    const char *parent;
    /**
     * The calls that have ended.
     */
    uint64_t calls;
    /**
     * Those that have not, and so are not counted.
     */
    uint64_t unfinished;
    /**
     * The time in it. Over all threads, that of the one that was in it longest.
     */
    double seconds;
    /**
     * Each event, and then each metric.
     */
    struct pfm_count_t *counts;
    /**
     * The same region in each thread that began it. NULL in those items.
     */
    struct pfm_region_t *threads;
    /**
     * The thread's id, as `gettid` gives it. 0 for the sum.
     */
    int thread;
    /**
     * How many parents are above it.
     */
    int depth;
} pfm_region_t;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Says what Linux would do with each counter that `pfm_get_event_list` gives, without opening any. An event that does
 * not encode is one refused item, and so is a malformed list. Stores the first item in `*checks`, and returns their
 * number, whatever their verdicts, or a negative error code.
 */
PFM_API int pfm_check_event_list(const char *str, int dfl_plm, struct pfm_check_t **checks);

/**
 * As `pfm_check_event_list`, for an attr that the caller made, outside any group. Returns 1 or a negative error code.
 */
PFM_API int pfm_check_perf_event(const struct perf_event_attr *attr, struct pfm_check_t **check);

/**
 * As `pfm_check_event_list`, for the `nattrs` members of one group that the caller made. The first is its leader.
 * There is an item for each, in their order.
 */
PFM_API int pfm_check_perf_group(const struct perf_event_attr *const *attrs, int nattrs, struct pfm_check_t **checks);

/**
 * Opens `events` and `metrics` for the calling thread, and leaves them stopped. They are named as for `pfm_get_plan`,
 * and either may be NULL. It calls `pfm_initialize` if that has not been done.
 *
 * It fails if a name is wrong or if the kernel refuses every event. Where it refuses some, those have no value.
 */
PFM_API pfm_err_t pfm_open_counters(const char *events, const char *metrics, struct pfm_counters_t **counters);

/**
 * As `pfm_open_counters`, for every thread of a process, and the threads and processes that they start later. A `pid`
 * of 0 means the caller's.
 */
PFM_API
pfm_err_t pfm_open_process_counters(const char *events,
                                    const char *metrics,
                                    int pid,
                                    struct pfm_counters_t **counters);

/**
 * As `pfm_open_counters`, for every task on the `ncpus` CPUs in `cpus`. NULL means all that are online.
 */
PFM_API
pfm_err_t pfm_open_cpu_counters(const char *events,
                                const char *metrics,
                                const int *cpus,
                                int ncpus,
                                struct pfm_counters_t **counters);

/**
 * Starts counting, or goes on after a stop.
 */
PFM_API pfm_err_t pfm_start_counters(struct pfm_counters_t *counters);

/**
 * Stops counting, and keeps the counts.
 */
PFM_API pfm_err_t pfm_stop_counters(struct pfm_counters_t *counters);

/**
 * Forgets the counts and times so far. It neither starts nor stops.
 */
PFM_API pfm_err_t pfm_reset_counters(struct pfm_counters_t *counters);

/**
 * Stores in `*counts` an item for each event and then each metric, with what was counted since the last reset. Returns
 * their number, or a negative error code. The counters may be running.
 */
PFM_API int pfm_read_counters(struct pfm_counters_t *counters, struct pfm_count_t **counts);

/**
 * Reads the counters, and returns the value of the event or metric with this name. If there is none it returns NaN,
 * and `pfm_get_last_error` says why.
 */
PFM_API double pfm_get_count(struct pfm_counters_t *counters, const char *name);

/**
 * Returns warning number `n`, from 0, or NULL after the last. It tells what may spoil the counts, such as an event that
 * Linux miscounts, and lasts until the counters are closed.
 */
PFM_API const char *pfm_get_counters_warning(const struct pfm_counters_t *counters, int n);

/**
 * Closes the counters and releases them. NULL is allowed, and so is a child of `fork`.
 */
PFM_API void pfm_close_counters(struct pfm_counters_t *counters);

/**
 * Finds the strings that encode to `attr` with `PFM_OS_PERF_EVENT_EXT` and `PFM_PLM0 | PFM_PLM3`, ordered by
 * spelling. Stores the first in `*names`, and returns their number or a negative error code.
 */
PFM_API int pfm_decode_perf_event(const struct perf_event_attr *attr, struct pfm_event_name_t **names);

/**
 * As `pfm_decode_perf_event`, for a raw event of any kind of core. On x86, `config` may be a whole register value,
 * as `PFM_OS_NONE` gives it. `config1` is 0 for most events.
 */
PFM_API int pfm_decode_raw_event(uint64_t config, uint64_t config1, struct pfm_event_name_t **names);

/**
 * Encodes a list such as `{cycles,instructions}:u,UNC_M_CAS_COUNT.RD` for `PFM_OS_PERF_EVENT_EXT`, with each event
 * on every box or kind of core that it applies to. Stores the first counter in `*counters`, and returns their
 * number or a negative error code.
 */
PFM_API int pfm_get_event_list(const char *str, int dfl_plm, struct pfm_counter_t **counters);

/**
 * Returns a sentence on the calling thread's most recent failure: which part of the string is at fault, what was
 * expected, and the nearest names. It works at any time and is never NULL. The wording may change.
 *
 * Calls that succeed leave it alone. The text is valid until this thread's next call to the library.
 */
PFM_API const char *pfm_get_last_error(void);

/**
 * Returns the index of the first event whose `code` is this one, among the present PMUs in search order, or a
 * negative error code.
 */
PFM_API int pfm_find_event_bycode(uint64_t code);

/**
 * Returns the index of the next event with this code after the event `idx`, which must have it too.
 * After the last one it gives `PFM_ERR_NOTFOUND`.
 */
PFM_API int pfm_find_event_bycode_next(uint64_t code, int idx);

/**
 * Returns the attribute number of the event's umask that has the name `str`, or exactly the code that `str`
 * spells as a number. Gives `PFM_ERR_NOTFOUND` if there is none.
 */
PFM_API int pfm_find_event_mask(int idx, const char *str);

/**
 * Finds an event and the umasks that `str` names, without defaults. A number stands for the umask with that code,
 * or else for those that add up to it: `A:M1:M2`, `A:M1:0x40`, `A:0x1:0x40` and `A:0x41` give the same.
 */
PFM_API pfm_err_t pfm_find_full_event(const char *str, struct pfm_full_event_t *output);

/**
 * Looks up a preset such as `PAPI_BR_MSP`, a built-in metric such as `ipc`, or a metric in the files under
 * `LIBPFM_EVENT_PATH`, which each call reads. `pmu::` before the name chooses a kind of core.
 *
 * Gives `PFM_ERR_NOTFOUND` for an unknown name, `PFM_ERR_NOTSUPP` if the host lacks an event or a constant that it
 * needs, and `PFM_ERR_INVAL` if its formula is faulty.
 */
PFM_API pfm_err_t pfm_open_metric(const char *name, struct pfm_metric_t **metric);

/**
 * Describes a metric and the events that it needs.
 */
PFM_API pfm_err_t pfm_get_metric_info(const struct pfm_metric_t *metric, struct pfm_metric_info_t *output);

/**
 * Works out a metric's value from the `ncounts` counts of its events and the `seconds` that the counting took.
 * A count is summed over CPUs and scaled up for multiplexing; NaN stands for a missing one.
 *
 * Gives `PFM_ERR_ATTR_VAL` if there is no value, because a divisor is 0 or a count is missing.
 */
PFM_API
pfm_err_t pfm_get_metric_value(const struct pfm_metric_t *metric,
                               const double *counts,
                               int ncounts,
                               double seconds,
                               double *value);

/**
 * Releases a metric. NULL is allowed.
 */
PFM_API void pfm_close_metric(struct pfm_metric_t *metric);

/**
 * Plans the fewest runs that count `events` and `metrics` with no multiplexing, without opening anything. `events` is
 * a list as for `pfm_get_event_list`. `metrics` names metrics, presets and groups of them, separated by commas. Either
 * may be NULL. `watchdog` is a `pfm_watchdog_t`.
 *
 * What cannot be counted gets a `problem`, and the rest is still planned: that is no failure. Pass `*plan` to `free`.
 */
PFM_API
pfm_err_t pfm_get_plan(const char *events,
                       const char *metrics,
                       int dfl_plm,
                       int watchdog,
                       struct pfm_plan_t **plan);

/**
 * Chooses what the process's regions count, with names as for `pfm_open_counters`. It comes before the first
 * `pfm_begin_region`, and succeeds only once.
 *
 * Without it, or with two NULLs, `LIBPFM_REGION_EVENTS` and `LIBPFM_REGION_METRICS` choose.
 */
PFM_API pfm_err_t pfm_open_regions(const char *events, const char *metrics);

/**
 * Enters a region in the calling thread. Regions nest, and what an inner one counts is in the outer one too.
 */
PFM_API pfm_err_t pfm_begin_region(const char *name);

/**
 * Leaves the calling thread's innermost region. If that has another name, it gives `PFM_ERR_INVAL` and changes nothing.
 */
PFM_API pfm_err_t pfm_end_region(const char *name);

/**
 * Stores in `*regions` an item for each region, with the totals of the calls that have ended in any thread. Returns
 * their number, or a negative error code.
 */
PFM_API int pfm_read_regions(struct pfm_region_t **regions);

/**
 * Returns the total of the event or metric `name` in a region, over all threads. If there is none it returns NaN, and
 * `pfm_get_last_error` says why.
 */
PFM_API double pfm_get_region_count(const char *region, const char *name);

/**
 * Writes a report on the regions so far. `format` is a `pfm_report_t`.
 */
PFM_API pfm_err_t pfm_print_regions(FILE *file, int format);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* __PFMLIB_EXT_H__ */
