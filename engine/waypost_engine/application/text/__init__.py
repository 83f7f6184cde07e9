"""What resources' titles and descriptions say: TF-IDF always, and the text network where it can be trained."""

from waypost_engine.application.text.fitting import available, fit_text_model, why_no_network
from waypost_engine.application.text.index import TextIndex
from waypost_engine.application.text.model import TextModel
from waypost_engine.application.text.tfidf import TfIdf

__all__ = ["TextIndex", "TextModel", "TfIdf", "available", "fit_text_model", "why_no_network"]
