#!/usr/bin/env bash
# Breaks each of the reconciler's guards in turn, and fails unless the simulation notices.
# It edits the engine's source and puts it back, so run it on a clean tree.
set -euo pipefail
cd "$(dirname "$0")/../../src"
git diff --quiet . || { echo "commit your changes to crates/engine/src first" >&2; exit 2; }
trap 'git checkout -q .' EXIT

simulate() { ${CARGO:-cargo} test -p connectflow-engine --test simulation; }
simulate

survivors=0
mutant() {
  local guard=$1 file=$2 edit=$3 output
  sed -i -e "$edit" "$file"
  if git diff --quiet "$file"; then
    echo "the edit for '$guard' no longer applies to $file" >&2
    exit 2
  fi
  output=$(simulate 2>&1) || true
  git checkout -q "$file"
  if grep -q '^test result: FAILED' <<<"$output"; then
    echo "caught    $guard: $(grep -m1 -E '^(seed|crash after write) [0-9]+:' <<<"$output" | cut -c1-120)"
  else
    echo "SURVIVED  $guard: $(grep -m1 -E '^(error|test result)' <<<"$output")"
    survivors=$((survivors + 1))
  fi
}

mutant "find a resource by its owner tag" observe.rs 's/last.chain(owned)/last.chain(owned.into_iter().take(0))/; s/\.chain(owned)$/.chain(owned.into_iter().take(0))/'
mutant "leave a name that is not ours" decide/ownership.rs 's/(AdoptionPolicy::Always, _) =>/(AdoptionPolicy::Always | AdoptionPolicy::Never, _) =>/'
mutant "delete nothing that is in use" usage/graph.rs 's/if !is_leaving(user) {/if !is_leaving(user) \&\& false {/'
mutant "count phone numbers as users" usage/scan.rs 's/if scope == Scope::Content {/if true {/'
mutant "send no caller to a stub" resolve.rs 's/None if is_unborn(from) && in_cycle(&target.id) =>/None =>/'
mutant "keep what is overwritten" reconcile/act.rs 's/in &write.keep {/in write.keep.iter().take(0) {/'
mutant "obey the hold tag" decide.rs 's/\.tag(tag::HOLD)/.tag("none")/'
mutant "cut versions only from our own content" decide/version.rs 's/\.behaviour != mark.content_sha256/.behaviour.is_empty()/'
mutant "notice drift" sweep.rs 's/self.world.wake(id);//'
mutant "write nothing once settled" baseline.rs 's/if live.name == spec.name {/if false {/; s/applied.content = Some(content);/drop(content);/'
exit $((survivors > 0))
