//! What processes cost, from Linux's `/proc`.

use std::fs;
use std::time::Duration;

/// The resident memory of a process in MiB, or 0 once it has ended.
pub fn resident_mib(pid: u32) -> f64 {
    status_mib(pid, "VmRSS:")
}

/// The most that [`resident_mib`] has ever been.
pub fn peak_mib(pid: u32) -> f64 {
    status_mib(pid, "VmHWM:")
}

/// The CPU time of a process's living threads. The scheduler counts nanoseconds, where `stat` counts
/// ticks that an idle process may never be seen in.
pub fn cpu_time(pid: u32) -> Duration {
    let nanoseconds = |text: String| text.split(' ').next()?.parse::<u64>().ok();
    Duration::from_nanos(of_threads(pid, "schedstat").filter_map(nanoseconds).sum())
}

/// A process and all that it has started.
pub fn family(pid: u32) -> Vec<u32> {
    let lists: Vec<String> = of_threads(pid, "children").collect();
    let children = lists.iter().flat_map(|list| list.split_whitespace());
    let descendants = children.filter_map(|id| id.parse().ok()).flat_map(family);
    std::iter::once(pid).chain(descendants).collect()
}

/// The load average of the last minute.
pub fn load_average() -> f64 {
    let text = fs::read_to_string("/proc/loadavg").expect("measuring needs Linux");
    text.split(' ').next().unwrap().parse().unwrap()
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

fn status_mib(pid: u32, field: &str) -> f64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    let value = status.lines().find_map(|line| line.strip_prefix(field));
    let kib = value.and_then(|value| value.trim_end_matches("kB").trim().parse::<f64>().ok());
    kib.unwrap_or_default() / 1024.0
}

fn of_threads(pid: u32, file: &str) -> impl Iterator<Item = String> {
    let threads = fs::read_dir(format!("/proc/{pid}/task"));
    let threads = threads.into_iter().flatten().flatten();
    threads.filter_map(move |thread| fs::read_to_string(thread.path().join(file)).ok())
}
