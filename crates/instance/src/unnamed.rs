//! Console exports that do not say their names. The console names the file after the flow, and
//! people change its capitals and spaces.

use std::sync::Arc;

use connectflow_files::Inputs;
use connectflow_flowdoc::slug;
use itertools::Itertools;

use crate::Instance;
use crate::diff::collection_of;

impl Instance {
    /// Gives each such export the name that the instance has for it: its file's, or else its object's,
    /// or else the only one with the same slug. Makes no call if there is no such export.
    pub(crate) async fn name_exports(&self, inputs: &mut Inputs) -> anyhow::Result<()> {
        let unnamed = inputs.items.iter_mut().filter_map(|item| {
            let file_name = item.assumed_name.take()?;
            Some((collection_of(item)?, (item, file_name)))
        });
        for (collection, items) in unnamed.into_group_map() {
            let listed = self.connect.list(collection).await?;
            let names = listed.iter().map(|entry| entry.name.as_str()).unique();
            let by_slug = names.into_group_map_by(|name| slug(name));
            for (item, file_name) in items {
                let alike = by_slug
                    .get(&slug(&file_name))
                    .map_or(&[][..], Vec::as_slice);
                let name = match alike {
                    _ if alike.contains(&&*file_name) => file_name,
                    [only] if *only != item.connect_name() && !slug(only).is_empty() => {
                        let message = format!(
                            "this export does not say its name, so it is taken to be {only:?}"
                        );
                        self.reporter
                            .warn(item.warning(None, message).code("assumed-name"));
                        (*only).to_owned()
                    }
                    _ => continue,
                };
                if let Some(doc) = item.doc.as_mut().map(Arc::make_mut) {
                    doc.display_name = Some(name).filter(|name| *name != doc.name);
                }
            }
        }
        Ok(())
    }
}
