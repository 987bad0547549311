//! JSON as a tree of plain structs, for a host that has no reader of its own.

use std::{collections::VecDeque, ffi::c_char};

use serde_json::Value;

use crate::{
    FARFIELD_ERROR_INVALID, FarfieldBuffer, FarfieldResult, boundary, result::Failure, world::hand_over,
};

/// It has no value.
pub const FARFIELD_NODE_NULL: u32 = 0;
/// `whole` is 0 or 1.
pub const FARFIELD_NODE_FLAG: u32 = 1;
/// `number` is it, and `whole` is too if it is a whole number.
pub const FARFIELD_NODE_NUMBER: u32 = 2;
/// `count` bytes of text and a NUL are at `start`.
pub const FARFIELD_NODE_TEXT: u32 = 3;
/// `count` nodes are at `start`.
pub const FARFIELD_NODE_LIST: u32 = 4;
/// `count` nodes are at `start`, each with a `key`, in the order of those keys' bytes.
pub const FARFIELD_NODE_TABLE: u32 = 5;

/// One value of a tree. `start` and `key` are counts of bytes from the tree's first.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FarfieldNode {
    /// Its value as a number.
    pub number: f64,
    /// Its value as a whole number.
    pub whole: i64,
    /// One of `FARFIELD_NODE_*`.
    pub kind: u32,
    /// How many bytes or nodes it holds.
    pub count: u32,
    /// Where they are.
    pub start: u32,
    /// In a table, where its key is, which ends with a NUL.
    pub key: u32,
}

impl FarfieldNode {
    fn write(self, to: &mut [u8]) {
        let words = [self.kind, self.count, self.start, self.key].map(u32::to_ne_bytes);
        to[..8].copy_from_slice(&self.number.to_ne_bytes());
        to[8..16].copy_from_slice(&self.whole.to_ne_bytes());
        to[16..SIZE].copy_from_slice(words.as_flattened());
    }
}

const SIZE: usize = size_of::<FarfieldNode>();

/// Adds so many bytes, the first of them these, and says where. Every node stays aligned.
fn append(tree: &mut Vec<u8>, bytes: &[u8], room: usize) -> Option<u32> {
    let start = tree.len();
    let end = u32::try_from(start.checked_add(room)?.checked_next_multiple_of(8)?).ok()?;
    tree.extend_from_slice(bytes);
    tree.resize(end as usize, 0);
    Some(start as u32)
}

fn flatten(root: &Value) -> Option<Vec<u8>> {
    let (mut tree, mut waiting) = (vec![0; SIZE], VecDeque::from([(0, None::<&String>, root)]));
    let text = |tree: &mut Vec<u8>, text: &String| append(tree, text.as_bytes(), text.len() + 1);
    while let Some((at, key, value)) = waiting.pop_front() {
        let mut node =
            FarfieldNode { key: key.map_or(Some(0), |key| text(&mut tree, key))?, ..Default::default() };
        let mut children = Vec::new();
        node.kind = match value {
            Value::Null => FARFIELD_NODE_NULL,
            Value::Bool(flag) => {
                node.whole = i64::from(*flag);
                FARFIELD_NODE_FLAG
            }
            Value::Number(number) => {
                node.number = number.as_f64()?;
                node.whole = number.as_i64().unwrap_or(node.number as i64);
                FARFIELD_NODE_NUMBER
            }
            Value::String(words) => {
                (node.start, node.count) = (text(&mut tree, words)?, words.len() as u32);
                FARFIELD_NODE_TEXT
            }
            Value::Array(items) => {
                children.extend(items.iter().map(|item| (None, item)));
                FARFIELD_NODE_LIST
            }
            Value::Object(entries) => {
                children.extend(entries.iter().map(|(key, item)| (Some(key), item)));
                children.sort_by_key(|child| child.0);
                FARFIELD_NODE_TABLE
            }
        };
        if !children.is_empty() {
            (node.start, node.count) =
                (append(&mut tree, &[], children.len().checked_mul(SIZE)?)?, children.len() as u32);
        }
        let places = (node.start as usize..).step_by(SIZE);
        waiting.extend(places.zip(children).map(|(at, (key, value))| (at, key, value)));
        node.write(&mut tree[at..]);
    }
    Some(tree)
}

/// Reads JSON, such as any answer of this library, into a tree whose first bytes are its root, a `FarfieldNode`. The tree
/// holds no pointers, so it can be copied. Since version 2.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_json_tree(
    json: *const c_char,
    tree: *mut FarfieldBuffer,
) -> FarfieldResult {
    let invalid = |why: &dyn std::fmt::Display| Failure::new(FARFIELD_ERROR_INVALID, why);
    // SAFETY: the header's terms.
    unsafe {
        hand_over(tree, || {
            let root =
                serde_json::from_str(boundary::text(json, "json")?).map_err(|error| invalid(&error))?;
            flatten(&root).ok_or_else(|| invalid(&"the tree would be over 4 GiB"))
        })
    }
}
