"""Help with rule text as it is typed. This loads no dataframe library."""

from lexc.editor.buffers import Cursor as Cursor
from lexc.editor.buffers import Extent as Extent
from lexc.editor.editor import Editor as Editor
