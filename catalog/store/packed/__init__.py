"""The packed store: values alone, in compressed chunks."""
