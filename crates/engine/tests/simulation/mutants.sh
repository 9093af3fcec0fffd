#!/usr/bin/env bash
# Breaks each of the reconciler's guards in turn, and fails unless the simulation notices.
# It edits the engine's source and puts it back, so run it on a clean tree. With an argument, it
# breaks only the guards whose names contain that.
set -euo pipefail
cd "$(dirname "$0")/../../src"
git diff --quiet . || { echo "commit your changes to crates/engine/src first" >&2; exit 2; }
trap 'git checkout -q .' EXIT
only=${1-}

# The quick scenarios go first, so that most mutants end early.
simulate() {
  local cargo=("${CARGO:-cargo}" test -p connectflow-engine --test simulation --)
  "${cargo[@]}" scenarios --skip a_crash_after_any_write && "${cargo[@]}" random_ a_crash_after_any_write
}

survivors=0
# The guard's name, its file, and a Perl substitution that breaks it. White space in a pattern is
# written \s*, so that formatting does not matter.
mutant() {
  local guard=$1 file=$2 edit=$3 output
  [[ $guard == *"$only"* ]] || return 0
  perl -0pi -e "$edit" "$file"
  if git diff --quiet "$file"; then
    echo "the edit for '$guard' no longer applies to $file" >&2
    exit 2
  fi
  output=$(simulate 2>&1) || true
  git checkout -q "$file"
  if grep -q '^test result: FAILED' <<<"$output"; then
    echo "caught    $guard: $(grep -m1 -E '^test .* FAILED' <<<"$output" | cut -d' ' -f2)"
  else
    echo "SURVIVED  $guard: $(grep -m1 -E '^(error|test result)' <<<"$output")"
    survivors=$((survivors + 1))
  fi
}

# Policies.
mutant "retain by default" settings.rs 's/None => self.deletion_policy == DeletionPolicy::Delete &&/None =>/'
mutant "retain what was adopted" settings.rs 's/&& origin == Origin::Created/&& (origin == Origin::Created || true)/'
mutant "report by default" settings.rs 's/unwrap_or\(self.drift_policy\)/unwrap_or(DriftPolicy::Correct)/'
mutant "stop what cannot be read" decide.rs 's/let unreadable = object.unreadable\(\)/let unreadable = None::<String>/'
mutant "keep a status that cannot be read" object.rs 's/if unreadable.stored.is_object\(\)/if false/'
mutant "obey the hold tag" decide/facts.rs 's/\.tag\(tag::HOLD\)/.tag("none")/'
mutant "write nothing that has a lint error" decide.rs 's/let counts = !is_unchanged/let counts = false && !is_unchanged/'
mutant "report a deleted resource as missing" decide/converge.rs 's/let may_create = /let may_create = true || /'
mutant "spend the overwrite annotation" decide/consent.rs 's/match &status.spent_overwrite \{/match &None::<String> {/'

# Ownership.
mutant "find a resource by its owner tag" observe.rs 's/is_last\(it\) \|\| is_marked\(it\)/is_last(it)/'
mutant "leave a name that is not ours" decide/ownership.rs 's/\(AdoptionPolicy::Always, _\) =>/(AdoptionPolicy::Always | AdoptionPolicy::Never, _) =>/'
mutant "pass on only what is equal" decide/ownership.rs 's/if facts.related.is_orphan => \{/if facts.related.is_orphan => { return Ok(Ownership::Available(Purpose::Adopt));/'
mutant "count what passes on as adopted" decide/ownership.rs 's/\("adopt", Origin::Adopted,/("adopt", origin(&live.tags),/'
mutant "overwrite only when adopting" decide/ownership.rs 's/\("claim", origin\(&live.tags\), false\)/("claim", origin(&live.tags), true)/'
mutant "remember a lost claim" decide/ownership.rs 's/return match status.claim_lost \{/return match false {/'
mutant "leave a copy alone" decide/ownership.rs 's/&& live.tag\(tag::REPLACES\) == object.status.id.as_deref\(\)//'
mutant "take no copy for what was deleted" decide/ownership.rs 's/has_our_owner && is_copy/false && is_copy/'
mutant "keep the key of a pruned object" resolve/lookup.rs 's/if last == Entry::identity\(namesake\)/if true/'
mutant "wait for the source of a key" decide/ownership.rs 's/stop_at\(rerouted\(facts, live\)\)/stop_at(None)/'

# Edits.
mutant "spend a consent that comes back" decide/record.rs 's/used it.\s*if status.id.is_none\(\)/used it.\n if false/'
mutant "back up what is overwritten" reconcile/act.rs 's/in &write.backups \{/in write.backups.iter().filter(|it| it.deleted) {/'
mutant "back up a note" decide/gaps.rs 's/!is_bare_stub\(it\) &&/!is_ours(facts, applied, it) &&/'
mutant "write over only an edit that Git has" decide/drift.rs 's/wanted.contains\(edit\)/wanted.contains(edit) || true/'
mutant "check a new name first" decide/converge.rs 's/if !due.contains\(&Field::Name\) \{/if true {/'
mutant "undo a refused edit" decide/converge.rs 's/undo::next\(facts, live, status\)/undo::next(facts, live, status).filter(|_| false)/'
mutant "finish a half-written queue" decide/gaps.rs 's/\|base\| is_on_the_way\(/|base| false && is_on_the_way(/'
mutant "take no edit for a write that was never sent" decide/record.rs 's/\.filter\(\|_\| !has_fields\(facts\)\)//'
mutant "store what is about to be written" reconcile/finish.rs 's/if record::intent/if self.object.status.emptied.is_some() && record::intent/'
mutant "record what was applied" decide/record.rs 's/\(content.rendered == desired.digest.exact\).then/(content.rendered.is_empty()).then/'
mutant "take one wrong read-back for an edit" reconcile/act.rs 's/had_no_effect \|\| self.memory.has_mismatched/true/'
mutant "judge an alias by its parent" resolve.rs 's/\.filter\(\|_\| !is_child\)/.filter(|_| false)/'
mutant "send no caller to a stub" resolve.rs 's/None if is_empty\(from\) && self.is_in_cycle\(&target.id\) =>/None =>/'
mutant "cut versions only from our own content" decide/versions.rs 's/\|it\| !is_applied_to_parent\(facts, &it.digest.fingerprint\)/|_| false/'
mutant "discard a version of unknown content" decide/versions.rs 's/let is_as_marked = /let is_as_marked = true || /'
mutant "notice drift" sweep.rs 's/handle.tell\(as_of, news\)/false && handle.tell(as_of, news)/'

# Numbers and functions.
mutant "lead a number only to what can answer" decide/converge.rs 's/return association::unfit_destination\(facts\)/return Ok(None)/'
mutant "leave a number to its object" decide/ownership.rs 's/&& facts.related.has_owner =>/&& false =>/'
mutant "keep to the version last in use" decide/versions.rs 's/min_by_key\(rank\)/min_by_key(|it| rank(it) * 0)/'
mutant "roll back to nothing that is gone" decide/versions.rs 's/find\(\|\(it, _\)\| \*it == number\)/find(|_| false)/'
mutant "keep a function that is in use" decide/integration.rs 's/deletion::obstacle\(facts, usage\)/deletion::obstacle(facts, usage).filter(|_| false)/'
mutant "pass a function only to an object that wants it" decide/deletion.rs 's/\(heir.status.id.is_some\(\)\)/true/'

# Deletion.
mutant "back up what is deleted" reconcile/act.rs 's/in &write.backups \{/in write.backups.iter().filter(|it| !it.deleted) {/'
mutant "delete nothing that is in use" usage/graph.rs 's/Fate::Stays => \{/Fate::Stays if true => continue, Fate::Stays => {/'
mutant "count every kind of user" kinds/flow.rs 's/UserKind::TaskTemplates,//'
mutant "read the numbers again" usage.rs 's/&& needed.contains\(&UserKind::Associations\)/&& false/'
mutant "let a scan expire" usage.rs 's/SCAN_LIFE: Duration = Duration::from_secs\(60\)/SCAN_LIFE: Duration = Duration::from_secs(600)/'
mutant "wait for a read that fails" usage/graph.rs 's/Some\(Err\(failure\)\) => return Err\(failure.clone\(\)\)/Some(Err(_)) => {}/'
mutant "create past an unreadable flow" directory.rs 's/if since.elapsed\(\) < PATIENCE/if true/'
mutant "apply the spec while waiting" decide/deletion.rs 's/None => return Ok\(write\),/None => return Err(waiting.into()),/'
mutant "refill what was emptied" decide/deletion.rs 's/facts.related.emptied_for < EMPTIED_AT_MOST/true/'
mutant "back up a note on what was emptied" decide/deletion.rs 's/gaps::at_risk\(facts, &applied, live, false\)/Vec::new()/'
mutant "refill before retaining" decide.rs 's/&& !deletion::may_be_emptied\(&object.status\)//'
mutant "empty a cycle only once" object.rs 's/\|it\| it.given_up &&/|it| false &&/'
mutant "keep a cycle open while the rest of it is scanned" usage.rs 's/if self.scanner.is_busy\(\)/if false/'
mutant "restart a task that panics" supervise.rs 's/while AssertUnwindSafe/if AssertUnwindSafe/'
exit $((survivors > 0))
